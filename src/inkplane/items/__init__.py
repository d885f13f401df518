"""Items as flat arrays, their styles, and the views and transforms that place them."""
