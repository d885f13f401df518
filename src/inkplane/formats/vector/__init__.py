"""SVG, PDF and EPS."""
