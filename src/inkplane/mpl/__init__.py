"""Matplotlib, with its heavy drawing done by inkplane. It needs the extra `mpl`."""

__all__ = ["disable", "enable"]


def enable() -> None:
    """Make every Agg canvas hand its heavy drawing to inkplane, from now on.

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
    """Make Agg draw everything again, from now on."""
    from inkplane.mpl import hooks

    hooks.remove()
