"""Writes one kernel together with its input and its expected output.

Both buffers have a row for each 32-bit word that a thread loads or stores, and a column for each
thread of the grid. Each further trip of a loop has another set of columns.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from typing import Literal

import numpy as np

from . import data
from .expectation import Expectation, Result, Words, to_words
from .launches import HandleType, Launch
from .payloads import Payload, Payloads, Scalar, Value, Vector, leaves_of

MAX_TRIPS = 3
SCRATCH_TYPE = "memref<1024xi32, #gpu.address_space<workgroup>>"
# What the compiler can know about the operands of a case. Folds depend on it.
Operands = Literal["varying", "uniform", "constant"]


@dataclass(frozen=True)
class Place:
    """A point in the kernel: its handle, and the columns of each group that gets there."""

    handle: str
    type: HandleType
    groups: list[list[int]]
    # The SSA names of the block's first column, and of the thread's own.
    base: str = "%base"
    column: str = "%column"

    @property
    def columns(self) -> list[int]:
        return [column for group in self.groups for column in group]


class Kernel:
    def __init__(self, launch: Launch, width: int) -> None:
        self.launch = launch
        self.width = width
        self.grid_threads = launch.threads * launch.blocks
        self.columns = self.grid_threads * MAX_TRIPS
        self.rng = Random()
        self.operands: Operands = "varying"
        self.results: list[Result] = []
        self._inputs: list[Words] = [np.zeros(self.columns, np.uint32)]
        self._output_rows = 0
        self._names = itertools.count()
        self._lines: list[str] = []
        self._functions: list[str] = []
        self._depth = 2

    def entry(self) -> Place:
        threads, size = self.launch.threads, self.launch.entry.tile or self.width
        groups = [
            list(range(block + first, block + min(first + size, threads)))
            for block in range(0, self.grid_threads, threads)
            for first in range(0, threads, size)
        ]
        return Place("%entry", self.launch.entry, groups)

    def lane(self, column: int) -> int:
        return column % self.launch.threads % self.width

    def positions(self, place: Place) -> int:
        return place.type.tile or self.width

    def position(self, place: Place, column: int) -> int:
        return self.lane(column) % self.positions(place)

    def block_start(self, column: int) -> int:
        return column - column % self.launch.threads

    def describe(self, column: int) -> str:
        trip, thread = divmod(column, self.grid_threads)
        block, thread = divmod(thread, self.launch.threads)
        return f"block {block}, thread {thread}" + (f", trip {trip}" if trip else "")

    # Text

    def name(self) -> str:
        return f"%v{next(self._names)}"

    def line(self, text: str) -> None:
        self._lines += ["  " * self._depth + line for line in text.splitlines()]

    def ops(self, count: int, text: str) -> list[str]:
        names = [self.name() for _ in range(count)]
        self.line(f"{', '.join(names)} = {text}")
        return names

    def op(self, text: str) -> str:
        return self.ops(1, text)[0]

    def constant(self, number: int, mlir_type: str = "i32") -> str:
        return self.op(f"arith.constant {number} : {mlir_type}")

    @contextmanager
    def region(self, opening: str) -> Iterator[None]:
        self.line(opening + " {")
        self._depth += 1
        yield
        self._depth -= 1
        self.line("}")

    @contextmanager
    def function(self, signature: str) -> Iterator[None]:
        caller = self._lines, self._depth
        self._lines, self._depth = [], 1
        with self.region(f"func.func private {signature}"):
            yield
            self.line("return")
        self._functions += self._lines
        self._lines, self._depth = caller

    # Input

    def generate(
        self, groups: list[list[int]], patterns: Sequence[data.Pattern]
    ) -> dict[int, Value]:
        values: dict[int, Value] = {}
        turns = itertools.cycle(self.rng.sample(patterns, len(patterns)))
        for group, pattern in zip(groups, turns, strict=False):
            values.update(zip(group, pattern(self.rng, len(group)), strict=True))
        return values

    def load(self, types: Payloads, values: Mapping[int, Value], column: str) -> list[str]:
        leaves = leaves_of(types)
        rows = iter(to_words(leaves, values, self.columns, 0))
        scalars = []
        for leaf in leaves:
            words = []
            for row in itertools.islice(rows, leaf.words):
                at = self.constant(len(self._inputs), "index")
                words.append(self.op(f"memref.load %in[{at}, {column}] : !in"))
                self._inputs.append(row)
            scalars.append(self._join_words(leaf, words))
        return self._assemble(types, iter(scalars))

    def draw(
        self, place: Place, types: Payloads, patterns: Sequence[data.Pattern]
    ) -> tuple[list[str], dict[int, Value]]:
        """Makes operands for a case, and gives their names and their value in each column."""
        values = self.generate(place.groups, patterns)
        if self.operands == "varying":
            return self.load(types, values, place.column), values
        if self.operands == "uniform":
            by_block = {self.block_start(column): value for column, value in values.items()}
            values = {column: by_block[self.block_start(column)] for column in values}
            return self.load(types, by_block, place.base), values
        value = self.rng.choice(patterns)(self.rng, 1)[0]
        scalars = (
            self._from_integer(leaf, self.constant(bits, f"i{leaf.bits}"))
            for leaf, bits in zip(leaves_of(types), value, strict=True)
        )
        return self._assemble(types, scalars), dict.fromkeys(values, value)

    def _join_words(self, leaf: Scalar, words: list[str]) -> str:
        wide, value = f"i{32 * len(words)}", words[0]
        if len(words) > 1:
            value = self.op(f"arith.extui {value} : i32 to {wide}")
        for index, word in enumerate(words[1:], 1):
            part = self.op(f"arith.extui {word} : i32 to {wide}")
            part = self.op(f"arith.shli {part}, {self.constant(32 * index, wide)} : {wide}")
            value = self.op(f"arith.ori {value}, {part} : {wide}")
        if leaf.bits % 32:
            value = self.op(f"arith.trunci {value} : {wide} to i{leaf.bits}")
        return self._from_integer(leaf, value)

    def _from_integer(self, leaf: Scalar, value: str) -> str:
        return self._cast(value, f"i{leaf.bits}", leaf.mlir)

    def _cast(self, value: str, source: str, target: str) -> str:
        if source == target:
            return value
        cast = "index_castui" if "index" in (source, target) else "bitcast"
        return self.op(f"arith.{cast} {value} : {source} to {target}")

    def _assemble(self, types: Payloads, scalars: Iterator[str]) -> list[str]:
        def assemble(payload: Payload) -> str:
            if isinstance(payload, Scalar):
                return next(scalars)
            if isinstance(payload, Vector):
                elements = ", ".join(next(scalars) for _ in payload.leaves)
                return self.op(f"vector.from_elements {elements} : {payload.mlir}")
            value = self.op(f"llvm.mlir.poison : {payload.mlir}")
            for index, member in enumerate(self._assemble(payload.members, scalars)):
                value = self.op(f"llvm.insertvalue {member}, {value}[{index}] : {payload.mlir}")
            return value

        return [assemble(payload) for payload in types]

    # Output

    def store(
        self, place: Place, types: Payloads, names: Sequence[str], expected: Expectation
    ) -> int:
        """Stores the results of a case, and gives their first row."""
        first_row = self._output_rows
        self.results.append(Result(expected, leaves_of(types), first_row, self.columns))
        for payload, name in zip(types, names, strict=True):
            self._store(place, payload, name)
        return first_row

    def _store(self, place: Place, payload: Payload, value: str) -> None:
        if isinstance(payload, Scalar):
            for word in self._split_words(payload, value):
                row = self.constant(self._output_rows, "index")
                self.line(f"memref.store {word}, %out[{row}, {place.column}] : !out")
                self._output_rows += 1
        elif isinstance(payload, Vector):
            for at in itertools.product(*map(range, payload.shape)):
                types = f"{payload.element.mlir} from {payload.mlir}"
                element = self.op(f"vector.extract {value}{list(at)} : {types}")
                self._store(place, payload.element, element)
        else:
            for index, member in enumerate(payload.members):
                part = self.op(f"llvm.extractvalue {value}[{index}] : {payload.mlir}")
                self._store(place, member, part)

    def _split_words(self, leaf: Scalar, value: str) -> Iterator[str]:
        wide = f"i{32 * leaf.words}"
        value = self._cast(value, leaf.mlir, f"i{leaf.bits}")
        if leaf.bits % 32:
            value = self.op(f"arith.extui {value} : i{leaf.bits} to {wide}")
        if leaf.words == 1:
            yield value
            return
        for shift in range(0, leaf.bits, 32):
            part = self.op(f"arith.shrui {value}, {self.constant(shift, wide)} : {wide}")
            yield self.op(f"arith.trunci {part} : {wide} to i32")

    # The finished kernel

    def input_words(self) -> Words:
        return np.stack(self._inputs)

    def output_shape(self) -> tuple[int, int]:
        return self._output_rows, self.columns

    def text(self) -> str:
        x, y, z = self.launch.block
        known = f" attributes {{known_block_size = array<i32: {x}, {y}, {z}>}}"
        body = "\n".join(self._lines)
        declarations = "".join(line + "\n" for line in self._functions)
        if "@scratch" in declarations + body:
            declarations += f'  memref.global "private" @scratch : {SCRATCH_TYPE}\n'
        return f"""\
!in = memref<{len(self._inputs)}x{self.columns}xi32>
!out = memref<{self._output_rows}x{self.columns}xi32>
gpu.module @kernels {{
{declarations}\
  gpu.func @cases(%in: !in, %out: !out) kernel{known if self.launch.is_block_known else ""} {{
    %entry = warp.entry : {self.launch.entry.mlir}
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %z = gpu.thread_id z
    %block = gpu.block_id x
    %row_length = arith.constant {x} : index
    %plane_size = arith.constant {x * y} : index
    %threads = arith.constant {x * y * z} : index
    %row = arith.muli %y, %row_length : index
    %plane = arith.muli %z, %plane_size : index
    %above = arith.addi %plane, %row : index
    %thread = arith.addi %above, %x : index
    %base = arith.muli %block, %threads : index
    %column = arith.addi %base, %thread : index
{body}
    gpu.return
  }}
}}
"""
