"""`ip.show`. `viewer.py` and `painters.py` know neither Qt nor notebooks."""
