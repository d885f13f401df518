"""The paint app. `board.py`, `tools.py`, `navigation.py` and `library.py` have no Qt in them."""
