"""Paths: building, reading, measuring and combining them. They know nothing of pictures."""
