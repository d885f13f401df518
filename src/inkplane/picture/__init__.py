"""What to draw: items, colors and views. Nothing here knows about pixels."""
