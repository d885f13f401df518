"""`ip.Density`: any number of points, counted in each pixel and shaded by their counts."""
