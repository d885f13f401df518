"""Subtracting erasers from ink, as geometry. Renderers only hide erased ink; files and the lasso must lose it."""
