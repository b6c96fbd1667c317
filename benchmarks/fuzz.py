"""Fuzz the parsers for longer than the tests do: `python -m benchmarks.fuzz [NAMES] --minutes 10`."""

import sys
from pathlib import Path

import click

from tests.support.fuzz.runner import fuzz
from tests.support.fuzz.targets import TARGETS

_FAILED_INPUTS = Path(".fuzz_cache")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(TARGETS)))
@click.option("--minutes", default=10.0, show_default=True, help="CPU time for each target.")
@click.option("--seed", default=1, show_default=True, help="The tests use 0.")
def main(names: tuple[str, ...], minutes: float, seed: int) -> None:
    """Fuzz the named targets, or all of them."""
    has_failed = False
    for name in names or TARGETS:
        cases, refused, faults = fuzz(name, _FAILED_INPUTS, seed=seed, cpu_s=60 * minutes)
        summary = f"{name}: {cases:,} cases, {refused:,} refused, {len(faults)} faults"
        print(*faults, summary, sep="\n", flush=True)
        has_failed |= bool(faults)
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
