"""Timing on a noisy machine: contestants take turns, and each is credited with its best."""

import platform
import time

from inkplane.cpu.renderer import describe


def best_ms(contestants, rounds=5, turn_seconds=0.1):
    """Each turn repeats a contestant for `turn_seconds`, at least once. One untimed call comes first."""
    best = dict.fromkeys(contestants, float("inf"))
    for run in contestants.values():
        run()
    for _ in range(rounds):
        for name, run in contestants.items():
            until = time.perf_counter() + turn_seconds
            while (start := time.perf_counter()) < until:
                run()
                best[name] = min(best[name], (time.perf_counter() - start) * 1000)
    return best


def print_machine():
    print(f"{describe()}; {platform.system()}; Python {platform.python_version()}")


def print_table(header, rows):
    """As Markdown, for the docs."""
    print()
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
