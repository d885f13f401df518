"""A document's file: reading it, and saving every change."""
