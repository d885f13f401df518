"""What a screen runs on: a window, a simulated clock, a film or a notebook."""
