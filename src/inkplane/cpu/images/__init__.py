"""The painters of sprites, planes and glyphs' masks."""
