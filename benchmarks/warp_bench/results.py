"""The figures of one run, and the files that record them."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field, fields
from pathlib import Path
from typing import NamedTuple

from .machine_code import Count
from .sources import LIBRARIES, REASSOC, WARP, case_names
from .tools import BENCHMARKS, BenchError

RECORDED = BENCHMARKS / "recorded"


class Key(NamedTuple):
    suite: str
    case: str
    chip: str
    contender: str


@dataclass(frozen=True)
class Build:
    """How a contender's file of cases was built for one chip."""

    version: str
    seconds: float


@dataclass
class Results:
    counts: dict[Key, Count] = field(default_factory=dict)
    """Has REASSOC only where it differs from WARP."""
    builds: dict[tuple[str, str], Build] = field(default_factory=dict)
    """By chip and contender."""
    timings: dict[tuple[str, str], float] = field(default_factory=dict)
    """In seconds, by chip and step, for one kernel."""

    def get(self, suite: str, case: str, chip: str, contender: str) -> Count | None:
        count = self.counts.get(Key(suite, case, chip, contender))
        return self.get(suite, case, chip, WARP) if not count and contender == REASSOC else count

    def best_library(self, suite: str, case: str, chip: str) -> Count | None:
        counts = filter(None, (self.get(suite, case, chip, each) for each in LIBRARIES))
        return min(counts, key=astuple, default=None)

    def cases(self, suite: str, chip: str) -> list[str]:
        """Those that we have, in the order of the source."""
        return [case for case in case_names(suite) if self.get(suite, case, chip, WARP)]


def write_table(path: Path, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in (heading, *rows)))


def read_table(path: Path) -> list[list[str]]:
    return list(csv.reader(path.read_text().splitlines(), delimiter="\t"))[1:]


def save(results: Results) -> None:
    write_table(
        RECORDED / "counts.tsv",
        [*Key._fields, *(each.name for each in fields(Count))],
        sorted((*key, *astuple(count)) for key, count in results.counts.items()),
    )
    write_table(
        RECORDED / "builds.tsv",
        ["chip", "contender", "version", "seconds"],
        sorted((*key, each.version, f"{each.seconds:.2f}") for key, each in results.builds.items()),
    )
    write_table(
        RECORDED / "timings.tsv",
        ["chip", "step", "seconds"],
        ((*key, f"{seconds:.5f}") for key, seconds in results.timings.items()),
    )


def load() -> Results:
    results = Results()
    try:
        for row in read_table(RECORDED / "counts.tsv"):
            results.counts[Key(*row[:4])] = Count(*map(int, row[4:]))
        for chip, contender, version, seconds in read_table(RECORDED / "builds.tsv"):
            results.builds[chip, contender] = Build(version, float(seconds))
        for chip, step, seconds in read_table(RECORDED / "timings.tsv"):
            results.timings[chip, step] = float(seconds)
    except (TypeError, ValueError) as error:
        raise BenchError(f"a file in {RECORDED} is malformed: {error}") from error
    return results
