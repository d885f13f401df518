"""Asking about a module's class without paying for its import."""

import sys


def is_instance(value: object, module: str, name: str) -> bool:
    """As `isinstance`. If the module was never imported, nothing can be of its class."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
