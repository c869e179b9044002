"""Builds the sources and counts their kernels."""

import hashlib
import json
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import compilers, machine_code
from .machine_code import Kernel, read_kernels
from .results import Build, Key, Results
from .sources import CASES, OURS, REASSOC, WARP, Source, kernel_names
from .tools import ROOT, MissingToolError, cpu_seconds

CACHE = ROOT / ".cache/bench"
# A cached peer is stale when one of these changes.
DEPENDENCIES = (
    compilers.PEERS / "frame.cuh",
    Path(compilers.__file__),
    Path(machine_code.__file__),
)

Built = tuple[dict[str, Kernel], float]


def build(source: Source, chip: str) -> Built:
    """Gives the kernels, and the CPU time that compiling them took."""
    with tempfile.TemporaryDirectory() as scratch:
        file, binary = Path(scratch, source.path.name), Path(scratch, "output.bin")
        file.write_text(source.text)
        seconds = cpu_seconds(lambda: source.build(file, chip, binary))
        return read_kernels(binary), seconds


def build_cached(source: Source, chip: str) -> Built:
    inputs = [source.text, chip, source.version(chip), *map(Path.read_text, DEPENDENCIES)]
    entry = CACHE / hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
    if not entry.exists():
        print(f"building {source.path.name} for {chip}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = entry.with_suffix(".partial")
        partial.write_text(json.dumps(build(source, chip), default=vars))
        partial.replace(entry)
    kernels, seconds = json.loads(entry.read_text())
    return {name: Kernel(**kernel) for name, kernel in kernels.items()}, seconds


class Measurement:
    """Gathers the counts of the chosen cases and chips."""

    def __init__(self, chips: Sequence[str], cases: re.Pattern[str]) -> None:
        self.chips, self.cases = chips, cases
        self.results = Results()
        self.kernels: dict[Key, Kernel] = {}
        self.skipped: list[str] = []
        self.ours: dict[tuple[str, str], Built] = {}

    def add(self, sources: Iterable[Source]) -> None:
        for source in sources:
            for chip in (chip for chip in self.chips if chip in source.chips):
                if source.contender not in OURS:
                    self.add_peer(source, chip)
                elif any(map(self.cases.search, kernel_names(source.text))):
                    # A rewrite may leave a source as it was.
                    if (source.text, chip) not in self.ours:
                        self.ours[source.text, chip] = build(source, chip)
                    self.keep(source, chip, self.ours[source.text, chip])

    def add_peer(self, source: Source, chip: str) -> None:
        if not self.results.cases(source.suite, chip):
            return
        try:
            self.keep(source, chip, build_cached(source, chip))
        except MissingToolError as error:
            if (reason := f"{source.contender} on {chip}: {error}") not in self.skipped:
                self.skipped.append(reason)

    def keep(self, source: Source, chip: str, built: Built) -> None:
        kernels, seconds = built
        if source.suite == CASES and source.contender != REASSOC:
            if earlier := self.results.builds.get((chip, source.contender)):
                seconds += earlier.seconds
            self.results.builds[chip, source.contender] = Build(source.version(chip), seconds)
        for case in filter(self.cases.search, kernels):
            key = Key(source.suite, case, chip, source.contender)
            fixed_order = self.results.get(source.suite, case, chip, WARP)
            if source.contender != REASSOC or kernels[case].count != fixed_order:
                self.kernels[key] = kernels[case]
                self.results.counts[key] = kernels[case].count
