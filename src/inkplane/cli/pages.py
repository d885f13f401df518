"""`--pages`, which counts from 1 as people do."""

import re

from inkplane.formats.sheet import PAPER_SIZES

_MOST_PAGES = 100_000


def parse_pages(text: str) -> str | list[int] | None:
    """Give the text of `--pages` as `ip.export` takes it, with indices from 0. Raises ValueError."""
    if text.lower() in ("all", "none", *PAPER_SIZES):
        return None if text.lower() == "none" else text.lower()
    indices: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*", part)
        if not match or not 0 < int(match[1]) <= int(match[2] or match[1]) <= _MOST_PAGES:
            raise ValueError(f"give all, none, a4, letter, or numbers from 1 such as 1,3-5; not {text!r:.60}")
        indices += range(int(match[1]) - 1, int(match[2] or match[1]))
    return indices
