"""The project's targets, and whether a run meets them."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from . import timing
from .compilers import is_nvidia
from .machine_code import Count
from .results import Results
from .sources import CASES, HAND, KERNELS, ROLLED

# The case without a collective, which no mean includes.
FRAME = "copy"


@dataclass(frozen=True)
class Outcome:
    is_met: bool
    figure: str

    def __str__(self) -> str:
        verdict = "met" if self.is_met else "**missed**"
        return f"{verdict}: {self.figure}" if self.figure else verdict


Pairs = list[tuple[str, Count, Count]]


def pair_up(results: Results, suite: str, chip: str, ours: str, with_hand: bool = False) -> Pairs:
    """Gives each case with our count and the best library's, or the hand-tuned one."""
    pairs = []
    for case in results.cases(suite, chip):
        mine = results.get(suite, case, chip, ours)
        best = results.best_library(suite, case, chip)
        theirs = results.get(suite, case, chip, HAND) if with_hand else best
        if mine and theirs and case != FRAME:
            pairs.append((case, mine, theirs))
    return pairs


def no_case(pairs: Pairs, loses: Callable[[Count, Count], bool]) -> Outcome | None:
    losers = [f"`{case}`" for case, mine, theirs in pairs if loses(mine, theirs)]
    return Outcome(not losers, ", ".join(losers)) if pairs else None


def mean_within(pairs: Pairs, limit: float) -> Outcome | None:
    if not pairs:
        return None
    mean = statistics.geometric_mean(a.instructions / b.instructions for _, a, b in pairs)
    return Outcome(mean <= limit, f"{mean:.3f}")


def is_longer(mine: Count, theirs: Count) -> bool:
    return mine.instructions > theirs.instructions


def has_more_registers(mine: Count, theirs: Count) -> bool:
    return mine.registers > theirs.registers


def judge_code(results: Results, chip: str, ours: str) -> Iterator[tuple[str, Outcome | None]]:
    """Gives each target, with None if the run lacks the figures for it."""
    library = pair_up(results, CASES, chip, ours)
    hand = pair_up(results, CASES, chip, ours, with_hand=True)
    yield "No case longer than in the best library", no_case(library, is_longer)
    yield (
        "No loop where the hand-tuned code has none",
        no_case(hand, lambda mine, theirs: bool(mine.loops) and not theirs.loops),
    )
    yield (
        "Mean against the best library: at most 0.80 on NVIDIA, 0.70 on AMD",
        mean_within(library, 0.8 if is_nvidia(chip) else 0.7),
    )
    yield "Mean against the hand-tuned code: at most 1.10", mean_within(hand, 1.1)
    for suite, name in ((KERNELS, "Whole kernels"), (ROLLED, "Without unrolling")):
        pairs = pair_up(results, suite, chip, ours)
        yield f"{name}: no more instructions than CUB", no_case(pairs, is_longer)
        yield f"{name}: no more registers than CUB", no_case(pairs, has_more_registers)


def judge_time(results: Results, chip: str) -> Iterator[tuple[str, Outcome | None]]:
    whole, nvcc, start_up, passes = (
        results.timings.get((chip, step), 0)
        for step in (timing.WARP_COMPILE, timing.NVCC, timing.START_UP, timing.OUR_PASSES)
    )
    speed_up, share = (nvcc / whole, passes / (whole - start_up)) if whole else (0, 0)
    yield (
        "Source to cubin: 15 times faster than `nvcc`",
        Outcome(speed_up >= 15, f"{speed_up:.1f}") if speed_up else None,
    )
    yield (
        "Our passes: under 15% of the time to binary",
        Outcome(share < 0.15, f"{share:.1%}") if share else None,
    )
