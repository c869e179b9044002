"""What one result of a case must be, and its comparison with what a run stored."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from .payloads import Float, Scalar, Value

Words = NDArray[np.uint32]
# Fills the output before a run. A thread that should not run a case must leave it there.
UNWRITTEN = 0xDEADBEEF


@dataclass(frozen=True)
class Slack:
    """How far a computed float may lie from the reference. Any NaN stands for any other."""

    absolute: float = 0
    relative: float = 0

    def allows(self, real: Float, expected: int, found: int) -> bool:
        if real.is_nan(expected) or real.is_nan(found):
            return real.is_nan(expected) and real.is_nan(found)
        wanted, got = real.decode(expected), real.decode(found)
        if wanted == got or math.isinf(wanted) or math.isinf(got):
            return expected == found
        return abs(wanted - got) <= self.absolute + self.relative * abs(wanted)


def to_words(
    leaves: Sequence[Scalar], values: Mapping[int, Value], columns: int, fill: int
) -> Words:
    """One row for each 32-bit word of a value, and one column for each thread."""
    words = np.full((sum(leaf.words for leaf in leaves), columns), fill, np.uint32)
    at, rows = np.fromiter(values, np.intp), iter(words)
    for index, leaf in enumerate(leaves):
        for shift in range(0, leaf.bits, 32):
            next(rows)[at] = [value[index] >> shift & 0xFFFFFFFF for value in values.values()]
    return words


def _from_words(leaves: Sequence[Scalar], column: Words) -> Value:
    words = iter(column.tolist())
    return tuple(sum(next(words) << 32 * i for i in range(leaf.words)) for leaf in leaves)


def _show(leaves: Sequence[Scalar], value: Value) -> str:
    if value[0] & 0xFFFFFFFF == UNWRITTEN:
        return "nothing"
    return ", ".join(
        f"{bits:#x}" + (f" ({x.decode(bits & x.ones)})" if isinstance(x, Float) else "")
        for x, bits in zip(leaves, value, strict=True)
    )


@dataclass
class Expectation:
    label: str
    values: dict[int, Value]
    # A column without an entry must have exactly the bits of the reference.
    slack: dict[int, Slack] = field(default_factory=dict)
    # Columns that must agree with each other, whatever their slack.
    agreeing: list[list[int]] = field(default_factory=list)


class Result:
    """An expectation, and the rows of the output that it is about."""

    def __init__(self, expected: Expectation, leaves: Sequence[Scalar], row: int, columns: int):
        self.expected = expected
        self.leaves = leaves
        self.words = to_words(leaves, expected.values, columns, UNWRITTEN)
        self.rows = slice(row, row + len(self.words))

    def find_wrong(self, output: Words) -> tuple[int, str] | None:
        """The first column that is wrong, and how."""
        found, label = output[self.rows], self.expected.label
        differing = np.flatnonzero((found != self.words).any(axis=0)).tolist()
        for column in differing:
            slack = self.expected.slack.get(column)
            if problem := self._compare(self.words[:, column], found[:, column], slack):
                return column, f"{label} is {problem[1]}, expected {problem[0]}"
        for first, *others in self.expected.agreeing if differing else []:
            for column in others:
                if problem := self._compare(found[:, first], found[:, column], Slack()):
                    return column, f"{label} is {problem[1]}, but {problem[0]} in the first lane"
        return None

    def _compare(self, left: Words, right: Words, slack: Slack | None) -> tuple[str, str] | None:
        wanted, got = _from_words(self.leaves, left), _from_words(self.leaves, right)
        for leaf, a, b in zip(self.leaves, wanted, got, strict=True):
            is_stored = b <= leaf.ones and b != UNWRITTEN
            if a != b and not (
                is_stored and isinstance(leaf, Float) and slack and slack.allows(leaf, a, b)
            ):
                return _show(self.leaves, wanted), _show(self.leaves, got)
        return None
