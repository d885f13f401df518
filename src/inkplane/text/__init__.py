"""Fonts and shaping: from strings to glyphs in their places. All lengths are in ems, with y down."""
