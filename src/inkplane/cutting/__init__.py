"""Cutting ink as geometry. Renderers only hide what is erased, clipped or covered; files and the lasso must lose it."""
