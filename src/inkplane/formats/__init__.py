"""Foreign drawings in, finished pictures out."""
