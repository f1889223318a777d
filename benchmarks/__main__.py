"""Run the named sections, or all, and print one Markdown table.

A part of a section is named like `training.separable`.
"""

import sys
import warnings
from importlib import import_module
from itertools import groupby
from statistics import geometric_mean

SECTIONS = [
    "training",
    "pocket",
    "family",
    "rules",
    "interfaces",
    "commands",
    "separability",
    "accuracy",
    "fewest_errors",
    "minimum",
    "reading",
    "experiments",
    "pictures",
    "out_of_core",
    "cluster",
]


def print_row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def duration(seconds):
    for unit, size in [("s", 1), ("ms", 1e-3)]:
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def ratios(by_peer):
    return ", ".join(f"{peer} {float(f'{ratio:.3g}'):g}" for peer, ratio in by_peer.items())


def main(sections):
    warnings.simplefilter("ignore")  # noisy data never converges, and every library says so
    print_row("Work", "Case", "plakit", "Times as fast as", "Note")
    print_row("---", "---", "--:", "---", "---")
    for section in sections:
        module, _, part = section.partition(".")
        results = getattr(import_module(f"benchmarks.{module}"), part or "run")()
        for work, group in groupby(results, lambda result: result.work):
            seen = []
            for result in group:
                seen.append({peer: time / result.seconds for peer, time in result.peers.items()})
                title = work if len(seen) == 1 else ""
                print_row(
                    title, result.case, duration(result.seconds), ratios(seen[-1]), result.note
                )
            shared = [peer for peer in seen[0] if all(peer in each for each in seen)]
            if len(seen) > 1 and shared:
                means = {peer: geometric_mean(each[peer] for each in seen) for peer in shared}
                print_row("", "**geometric mean**", "", f"**{ratios(means)}**", "")


main(sys.argv[1:] or SECTIONS)
