"""Reductions and scans, over a group or over the block."""

import itertools
from dataclasses import dataclass

from .. import data, reference
from ..combiners import Combiner
from ..expectation import Expectation, Slack
from ..kernel import Kernel, Place
from ..payloads import I1, Value, spell
from . import join_name, whole_blocks


def _draw_segments(kernel: Kernel, place: Place, has_heads: bool) -> tuple[str, list[list[int]]]:
    """The op's `heads` clause, and the segments that it makes."""
    if not has_heads:
        return "", place.groups
    [flag], flags = kernel.draw(place, (I1,), data.FLAGS)
    found = [s for g in place.groups for s in reference.segments(g, lambda c: flags[c][0])]
    return f" heads {flag}", found


def spell_combining(opening: str, combiner: Combiner, place: Place, operands: str) -> str:
    types = f"{place.type.mlir}, {spell(combiner.types)}"
    if combiner.region:
        return f"warp.{opening} {place.handle}, {operands} : {types} {{\n{combiner.region}\n}}"
    return f"warp.{opening} {combiner.name} {place.handle}, {operands} : {types}"


@dataclass(frozen=True)
class Reduce:
    combiner: Combiner
    has_heads: bool = False
    may_reorder: bool = False
    is_block_wide: bool = False
    has_no_nan: bool = False

    @property
    def flag(self) -> str:
        return join_name(self.may_reorder and "reassoc", self.has_no_nan and "nnan")

    @property
    def form(self) -> str:
        return join_name(self.has_heads and "heads", self.flag)

    @property
    def mnemonic(self) -> str:
        return join_name(self.is_block_wide and "block", "reduce")

    @property
    def name(self) -> str:
        return join_name(self.mnemonic, self.combiner.name, self.form, self.combiner.type_name)

    def write(self, kernel: Kernel, place: Place) -> None:
        combiner = self.combiner
        if self.is_block_wide:
            place = whole_blocks(kernel, place)
        patterns = combiner.associative_patterns if self.may_reorder else combiner.patterns
        if self.has_no_nan:
            patterns = data.values(combiner.types, data.NUMBERS)
        names, values = kernel.draw(place, combiner.types, patterns)
        heads, segments = _draw_segments(kernel, place, self.has_heads)
        operands = ", ".join(names) + heads + (f" fastmath<{self.flag}>" if self.flag else "")
        results = kernel.ops(len(names), spell_combining(self.mnemonic, combiner, place, operands))

        expected = Expectation("the total", {}, agreeing=segments)
        span = kernel.launch.threads if self.is_block_wide else kernel.width
        for segment in segments:
            by_lane = {c % kernel.launch.threads % span: values[c] for c in segment}
            slack = combiner.slack(list(by_lane.values()), []) if self.may_reorder else Slack()
            expected.values |= dict.fromkeys(segment, reference.reduce(combiner.combine, by_lane))
            expected.slack |= dict.fromkeys(segment, slack)
        kernel.store(place, combiner.types, results, expected)


@dataclass(frozen=True)
class Scan:
    combiner: Combiner
    is_exclusive: bool = False
    has_init: bool = False
    has_heads: bool = False
    has_total: bool = False
    is_block_wide: bool = False

    @property
    def mode(self) -> str:
        return "exclusive" if self.is_exclusive else "inclusive"

    @property
    def form(self) -> str:
        clauses = self.has_init and "init", self.has_heads and "heads", self.has_total and "total"
        return join_name(self.mode, *clauses)

    @property
    def mnemonic(self) -> str:
        return join_name(self.is_block_wide and "block", "scan")

    @property
    def name(self) -> str:
        return join_name(self.mnemonic, self.combiner.name, self.form, self.combiner.type_name)

    @property
    def is_valid(self) -> bool:
        if not self.combiner.associative_patterns:
            return False
        return (
            self.is_exclusive if self.has_init else not (self.is_exclusive and self.combiner.region)
        )

    def write(self, kernel: Kernel, place: Place) -> None:
        combiner, count = self.combiner, len(self.combiner.types)
        if self.is_block_wide:
            place = whole_blocks(kernel, place)
        names, values = kernel.draw(place, combiner.types, combiner.associative_patterns)
        operands = ", ".join(names)
        inits: dict[int, Value] = {}
        if self.has_init:
            names, inits = kernel.draw(place, combiner.types, combiner.associative_patterns)
            operands += " init " + ", ".join(names)
        heads, segments = _draw_segments(kernel, place, self.has_heads)
        operands += heads + (" with_total" if self.has_total else "")
        results = kernel.ops(
            count * (1 + self.has_total),
            spell_combining(f"{self.mnemonic} {self.mode}", combiner, place, operands),
        )

        slack: dict[int, Slack] = {}
        prefixes = Expectation("the prefix", {}, slack)
        totals = Expectation("the total", {}, slack, agreeing=segments)
        for segment in segments:
            own = [values[column] for column in segment]
            starts = [inits[column] for column in segment] if self.has_init else None
            running = list(itertools.accumulate(own, combiner.combine))
            totals.values |= dict.fromkeys(segment, running[-1])
            if self.is_exclusive:
                running = reference.exclusive(combiner.combine, running, starts, combiner.identity)
            prefixes.values |= zip(segment, running, strict=True)
            slack |= dict.fromkeys(segment, combiner.slack(own, starts or []))
        kernel.store(place, combiner.types, results[:count], prefixes)
        if self.has_total:
            kernel.store(place, combiner.types, results[count:], totals)
