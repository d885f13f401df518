"""The coverage of strokes in a tile."""
