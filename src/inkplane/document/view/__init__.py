"""A document as pictures and pixels."""
