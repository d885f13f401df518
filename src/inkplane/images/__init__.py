"""Pictures' pixels: reading them, and the textures that renderers sample."""
