"""Ops that move values without computing on them."""

import itertools
from dataclasses import dataclass
from typing import Literal

from .. import data, reference
from ..expectation import Expectation
from ..handles import dynamic
from ..kernel import SCRATCH_TYPE, Kernel, Place
from ..launches import HandleType
from ..payloads import I1, I32, INDEX, Payload, Payloads, Scalar, Value, spell
from . import join_name, whole_blocks

Offsets = Literal["every", "constant", "uniform", "varying"]
Guard = Literal["", "within", "or"]


@dataclass(frozen=True)
class Shuffle:
    mode: str
    offsets: Offsets
    guard: Guard
    payload: Payload

    @property
    def name(self) -> str:
        return join_name("shuffle", self.mode, self.offsets, self.guard, self.payload.name)

    def fits(self, handle: HandleType) -> bool:
        if self.guard != "within":
            return self.guard == "or" or handle.has_every_position
        is_constant = self.offsets in ("every", "constant")
        is_subset = handle.lanes is not None and not handle.has_every_position
        return is_subset and (is_constant or self.mode != "idx")

    def write(self, kernel: Kernel, place: Place) -> None:
        types = (self.payload,)
        [value], values = kernel.draw(place, types, data.noise(types))
        guard, otherwise = f" {self.guard}".rstrip(), values
        if self.guard == "or":
            [fallback], otherwise = kernel.draw(place, types, data.noise(types))
            guard += f" {fallback}"
        size = kernel.positions(place)
        members = [{kernel.position(place, c): c for c in group} for group in place.groups]
        for label, offset, offsets in self._make_offsets(kernel, place):
            expected = {}
            for group in members:
                for position, column in group.items():
                    source = reference.shuffle_source(self.mode, position, offsets[column], size)
                    expected[column] = (
                        values[group[source]] if source in group else otherwise[column]
                    )
            result = kernel.op(
                f"warp.shuffle {self.mode} {place.handle}, {value}, {offset}{guard}"
                f" : {place.type.mlir}, {self.payload.mlir}"
            )
            kernel.store(place, types, [result], Expectation(label, expected))

    def _is_allowed(self, handle: HandleType, offset: int) -> bool:
        """Whether `within`, if there is one, holds for this offset at every claimed width."""
        if self.guard != "within" or not handle.lanes:
            return True
        for width in handle.widths:
            mask = handle.lanes.mask(width)
            for lane in range(width):
                source = reference.shuffle_source(self.mode, lane, offset, width)
                if mask >> lane & 1 and source is not None and not mask >> source & 1:
                    return False
        return True

    def _make_offsets(self, kernel: Kernel, place: Place) -> list[tuple[str, str, dict[int, int]]]:
        """For each shuffle: a label, the offset's name, and its value in each column."""
        size, rng = kernel.positions(place), kernel.rng
        if self.offsets in ("every", "constant"):
            candidates = [*range(size + 2), 64 + size // 2, 2**31, 2**32 - 1]
            allowed = [n for n in candidates if self._is_allowed(place.type, n)]
            allowed = allowed or [n for n in range(64) if self._is_allowed(place.type, n)]
            if self.offsets == "constant" and len(allowed) > 3:
                allowed = sorted({allowed[1], *rng.sample(allowed, 2)})
            return [
                (f"offset {n}", kernel.constant(n), dict.fromkeys(place.columns, n))
                for n in allowed
            ]

        stride = next(
            stride
            for stride in (1, 2, 4, 8, 16, 32, 64)
            if all(self._is_allowed(place.type, n) for n in range(0, 64, stride))
        )
        is_uniform = self.offsets == "uniform"
        owners = {c: kernel.block_start(c) if is_uniform else c for c in place.columns}
        shuffles = []
        for index in range(2 if is_uniform else 1):
            drawn = {c: (data.offset(rng, size) // stride,) for c in sorted(set(owners.values()))}
            [name] = kernel.load((I32,), drawn, place.base if is_uniform else place.column)
            name = kernel.op(f"arith.muli {name}, {kernel.constant(stride)} : i32")
            offsets = {column: drawn[owner][0] * stride for column, owner in owners.items()}
            shuffles.append((f"shuffle {index}", name, offsets))
        return shuffles


@dataclass(frozen=True)
class Broadcast:
    payload: Payload
    is_block_wide: bool = False

    @property
    def name(self) -> str:
        return join_name(self.is_block_wide and "block", "broadcast", self.payload.name)

    def write(self, kernel: Kernel, place: Place) -> None:
        types, mnemonic = (self.payload,), join_name(self.is_block_wide and "block", "broadcast")
        if self.is_block_wide:
            place = whole_blocks(kernel, place)
        [value], values = kernel.draw(place, types, data.noise(types))
        result = kernel.op(
            f"warp.{mnemonic} {place.handle}, {value} : {place.type.mlir}, {self.payload.mlir}"
        )
        expected = {column: values[group[0]] for group in place.groups for column in group}
        kernel.store(place, types, [result], Expectation("the result", expected))


@dataclass(frozen=True)
class AssumeUniform:
    payload: Payload

    @property
    def name(self) -> str:
        return f"assume_uniform.{self.payload.name}"

    def write(self, kernel: Kernel, place: Place) -> None:
        types = (self.payload,)
        [noise] = data.noise(types)
        [value], values = kernel.draw(place, types, [lambda rng, count: noise(rng, 1) * count])
        result = kernel.op(
            f"warp.assume_uniform {place.handle}, {value} : {place.type.mlir}, {self.payload.mlir}"
        )
        kernel.store(place, types, [result], Expectation("the result", values))


@dataclass(frozen=True)
class Sort:
    order: str
    key: Scalar
    carried: Payloads

    @property
    def name(self) -> str:
        return join_name("sort", self.order, "+".join(t.name for t in (self.key, *self.carried)))

    def write(self, kernel: Kernel, place: Place) -> None:
        types = (self.key, *self.carried)
        names, keys = kernel.draw(place, (self.key,), data.values((self.key,)))
        pairs = keys
        if self.carried:
            more, carried = kernel.draw(place, self.carried, data.noise(self.carried))
            names, pairs = names + more, {c: keys[c] + carried[c] for c in keys}
        results = kernel.ops(
            len(types),
            f"warp.sort {self.order} {place.handle}, {', '.join(names)}"
            f" : {place.type.mlir}, {spell(types)}",
        )
        expected: dict[int, Value] = {}
        for group in place.groups:
            ranked = sorted(
                group, key=lambda c: reference.sort_key(self.order, self.key, keys[c][0])
            )
            expected.update(zip(group, map(pairs.__getitem__, ranked), strict=True))
        kernel.store(place, types, results, Expectation("the result", expected))


@dataclass(frozen=True)
class Merge:
    """Splits the handle, broadcasts in both halves, and merges the two results."""

    payload: Payload

    @property
    def name(self) -> str:
        return f"merge.{self.payload.name}"

    def write(self, kernel: Kernel, place: Place) -> None:
        types, payload, half_type = (self.payload,), self.payload.mlir, dynamic(place.type).mlir
        [value], values = kernel.draw(place, types, data.noise(types))
        [flag], flags = kernel.draw(place, (I1,), data.FLAGS)
        sides = []
        for half in kernel.ops(2, f"warp.diverge {place.handle} if {flag} : {place.type.mlir}"):
            result = kernel.name()
            with kernel.region(f"{result} = warp.on {half} : {half_type} -> {payload}"):
                first = kernel.op(f"warp.broadcast {half}, {value} : {half_type}, {payload}")
                kernel.line(f"warp.yield {first} : {payload}")
            sides.append(f"{half}({result})")
        _, merged = kernel.ops(
            2, f"warp.merge {', '.join(sides)} : {half_type}, {half_type} -> {payload}"
        )
        expected: dict[int, Value] = {}
        for group in place.groups:
            firsts = {flags[column]: values[column] for column in reversed(group)}
            expected |= {column: firsts[flags[column]] for column in group}
        kernel.store(place, types, [merged], Expectation("the result", expected))


@dataclass(frozen=True)
class Sync:
    """Each lane writes a word, and after the op reads that of the next lane in its group."""

    memory: Literal["global", "workgroup"]

    @property
    def name(self) -> str:
        return f"sync.{self.memory}"

    def write(self, kernel: Kernel, place: Place) -> None:
        [value], values = kernel.draw(place, (I32,), data.noise((I32,)))
        partners = {a: b for g in place.groups for a, b in itertools.pairwise([*g, g[0]])}
        threads = {column: (b % kernel.launch.threads,) for column, b in partners.items()}
        [partner] = kernel.load((INDEX,), threads, place.column)
        sync = f"warp.sync {place.handle} : {place.type.mlir}"
        if self.memory == "global":
            row = kernel.store(place, (I32,), [value], Expectation("the word written", values))
            kernel.line(sync)
            column = kernel.op(f"arith.addi {place.base}, {partner} : index")
            word = kernel.op(f"memref.load %out[{kernel.constant(row, 'index')}, {column}] : !out")
        else:
            scratch = kernel.op(f"memref.get_global @scratch : {SCRATCH_TYPE}")
            kernel.line(f"memref.store {value}, {scratch}[%thread] : {SCRATCH_TYPE}")
            kernel.line(sync)
            word = kernel.op(f"memref.load {scratch}[{partner}] : {SCRATCH_TYPE}")
            kernel.line(sync)
        expected = {column: values[other] for column, other in partners.items()}
        kernel.store(place, (I32,), [word], Expectation("the word read", expected))
