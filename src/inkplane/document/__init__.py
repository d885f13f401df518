"""Documents: layers of strokes on an infinite canvas."""
