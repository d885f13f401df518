"""What drawables with a camera have in common."""


class HasCamera:
    """The base of drawables that see through their own camera: they fill the size given, and have no bounds to fit."""
