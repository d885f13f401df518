"""The paint app. The board, its tools and the library have no Qt in them; `window.py` puts the widgets together."""
