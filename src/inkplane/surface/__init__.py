"""Pixels that persist, on whichever renderer was chosen."""
