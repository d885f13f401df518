"""The frame loop, in a window or into a file. Only `qt.py` loads Qt."""
