"""The `inkplane` command."""
