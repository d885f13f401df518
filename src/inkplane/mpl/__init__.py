"""Matplotlib, with its heavy drawing done by inkplane."""
