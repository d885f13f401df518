"""Matplotlib, with its heavy drawing done by inkplane. It needs the extra `mpl`."""

__all__ = ["disable", "enable"]


def enable() -> None:
    """From now on, every Agg canvas hands its heavy drawing to inkplane.

    With a matplotlib whose calls are not understood, this warns once and changes nothing.
    """
    try:
        from inkplane.mpl import hooks
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith("matplotlib"):
            raise
        raise ImportError("inkplane.mpl needs matplotlib: pip install 'inkplane[mpl]'") from None
    hooks.install()


def disable() -> None:
    """From now on, Agg draws everything again."""
    from inkplane.mpl import hooks

    hooks.remove()
