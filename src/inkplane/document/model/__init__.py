"""A document in memory: its items, its layout and its history."""
