"""Other programs' drawings."""
