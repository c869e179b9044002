"""What the NumPy references share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Case:
    """One launch. A reference writes the expected result to `out`."""

    data: np.ndarray
    out: np.ndarray
    n: int
    grid: int
    width: int

    @property
    def items(self):
        return self.data[: self.n]

    def rows(self, length):
        """The first n rows of the input."""
        return self.data[: self.n * length].reshape(self.n, length)

    def runs(self, length, multiple=None, fill=0):
        """The items in runs of `length`, filled up to a `multiple` (by default, `length`)."""
        padding = -self.n % (multiple or length)
        return np.pad(self.items, (0, padding), constant_values=fill).reshape(-1, length)

    def write(self, values, at=0):
        values = np.ravel(values)
        self.out[at : at + values.size] = values

    def write_items(self, values):
        self.write(np.ravel(values)[: self.n])


@dataclass(frozen=True)
class Reference:
    compute: Callable
    # A block takes this many of the n items or rows, or this many warps take one each.
    block: int = 0
    warps_of: int = 0
    # A fixed number of blocks, for kernels that loop over the input.
    grid: int = 0
    # The longest row of the input or the output.
    row: int = 1
    # An outlined `gpu.launch` takes its captures in the order of their first use.
    arguments: tuple = ("in", "out", "n")
    prepare: Callable = lambda data: data
    # Removes from the output what depends on the order of atomics.
    settle: Callable = lambda out, case: out

    def per_block(self, width):
        return self.block or self.warps_of // width


def reference(**options):
    return lambda compute: Reference(compute, **options)


def totals(runs):
    """Gives each element the sum of its run."""
    return np.broadcast_to(runs.sum(axis=1, keepdims=True), runs.shape)


def words(runs):
    """Packs each run of 32 flags into a word."""
    return np.packbits(runs, axis=1, bitorder="little").view("<i4")
