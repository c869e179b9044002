"""Ops that ask about the lanes of a group, and the ops on masks."""

from collections.abc import Callable
from dataclasses import dataclass

from .. import data
from ..expectation import Expectation
from ..handles import Group, dynamic, partition
from ..kernel import Kernel, Place
from ..payloads import I1, I8, I32, I64, Payload, Scalar, Value
from . import join_name, whole_blocks

# The name of a mask, and its bits in each column.
Masks = tuple[str, dict[int, int]]
SET_OPS: dict[str, Callable[[int, int], int]] = {
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "and_not": lambda a, b: a & ~b,
}


def _check(kernel: Kernel, place: Place, scalar: Scalar, op: str, expected: dict[int, int]) -> None:
    values: dict[int, Value] = {
        column: (number & scalar.ones,) for column, number in expected.items()
    }
    kernel.store(place, (scalar,), [kernel.op(op)], Expectation(op.split()[0], values))


def _check_mask(kernel: Kernel, place: Place, masks: Masks) -> None:
    """Each lane reads the mask with every op, at a position of its own."""
    mask, bits = masks
    at = {column: data.offset(kernel.rng, kernel.positions(place)) for column in bits}
    [position] = kernel.load((I32,), {c: (n,) for c, n in at.items()}, place.column)
    counts = {c: m.bit_count() for c, m in bits.items()}
    firsts = {c: (m & -m).bit_length() - 1 for c, m in bits.items()}
    tests = {c: m >> at[c] & 1 for c, m in bits.items()}
    below = {c: counts[c] - (m >> at[c]).bit_count() for c, m in bits.items()}
    _check(kernel, place, I64, f"warp.mask.bits {mask}", bits)
    _check(kernel, place, I32, f"warp.mask.count {mask}", counts)
    _check(kernel, place, I32, f"warp.mask.first {mask}", firsts)
    _check(kernel, place, I1, f"warp.mask.test {mask}, {position}", tests)
    _check(kernel, place, I32, f"warp.mask.count_below {mask}, {position}", below)


def _ballot(kernel: Kernel, place: Place) -> Masks:
    [flag], flags = kernel.draw(place, (I1,), data.FLAGS)
    bits: dict[int, int] = {}
    for group in place.groups:
        bits |= dict.fromkeys(group, sum(flags[c][0] << kernel.position(place, c) for c in group))
    return kernel.op(f"warp.ballot {place.handle}, {flag} : {place.type.mlir}"), bits


def _match(kernel: Kernel, place: Place, payload: Payload) -> Masks:
    [value], values = kernel.draw(place, (payload,), data.labels((payload,)))
    bits: dict[int, int] = {}
    for peers in partition(place.groups, values.__getitem__):
        bits |= dict.fromkeys(peers, sum(1 << kernel.position(place, c) for c in peers))
    types = f"{place.type.mlir}, {payload.mlir}"
    return kernel.op(f"warp.match {place.handle}, {value} : {types}"), bits


@dataclass(frozen=True)
class Vote:
    mode: str
    is_block_wide: bool = False

    @property
    def name(self) -> str:
        return join_name(self.is_block_wide and "block", "vote", self.mode)

    def write(self, kernel: Kernel, place: Place) -> None:
        if self.is_block_wide:
            place = whole_blocks(kernel, place)
        [flag], flags = kernel.draw(place, (I1,), data.FLAGS)
        decide = all if self.mode == "all" else any
        expected: dict[int, int] = {}
        for group in place.groups:
            expected |= dict.fromkeys(group, decide(flags[column][0] for column in group))
        mnemonic = join_name(self.is_block_wide and "block", "vote")
        op = f"warp.{mnemonic} {self.mode} {place.handle}, {flag} : {place.type.mlir}"
        _check(kernel, place, I1, op, expected)


class Ballot:
    name = "ballot"

    def write(self, kernel: Kernel, place: Place) -> None:
        masks = mask, bits = _ballot(kernel, place)
        _check_mask(kernel, place, masks)
        # The idiom that numbers the lanes of a ballot, which chips have instructions for.
        rank = kernel.op(f"warp.rank {place.handle} : {place.type.mlir}")
        slots = {
            column: (bits[column] & ((1 << index) - 1)).bit_count()
            for group in place.groups
            for index, column in enumerate(group)
        }
        _check(kernel, place, I32, f"warp.mask.count_below {mask}, {rank}", slots)


@dataclass(frozen=True)
class Match:
    payload: Payload

    @property
    def name(self) -> str:
        return f"match.{self.payload.name}"

    def write(self, kernel: Kernel, place: Place) -> None:
        _check_mask(kernel, place, _match(kernel, place, self.payload))


@dataclass(frozen=True)
class MaskSet:
    """Combines a ballot with a match, reads the result, and splits by it."""

    mnemonic: str

    @property
    def name(self) -> str:
        return f"mask.{self.mnemonic}"

    def write(self, kernel: Kernel, place: Place) -> None:
        (left, a), (right, b) = _match(kernel, place, I8), _ballot(kernel, place)
        mask = kernel.op(f"warp.mask.{self.mnemonic} {left}, {right}")
        bits = {column: SET_OPS[self.mnemonic](a[column], b[column]) for column in a}
        _check_mask(kernel, place, (mask, bits))

        inside, outside = kernel.ops(
            2, f"warp.diverge {place.handle} by {mask} : {place.type.mlir}"
        )
        half = dynamic(place.type).mlir
        sizes: dict[int, int] = {}
        for group in place.groups:
            members = [c for c in group if bits[c] >> kernel.position(place, c) & 1]
            sizes |= dict.fromkeys(members, len(members))
        with kernel.region(f"warp.on {inside} : {half}"):
            _check(kernel, place, I32, f"warp.size {inside} : {half}", sizes)
        kernel.op(f"warp.merge {inside}, {outside} : {half}, {half}")


class Members:
    """`warp.rank`, `warp.size` and `warp.elect`."""

    name = "members"

    def write(self, kernel: Kernel, place: Place) -> None:
        ranks = {column: rank for group in place.groups for rank, column in enumerate(group)}
        sizes = {column: len(group) for group in place.groups for column in group}
        handle = f"{place.handle} : {place.type.mlir}"
        _check(kernel, place, I32, f"warp.rank {handle}", ranks)
        _check(kernel, place, I32, f"warp.size {handle}", sizes)
        _check(kernel, place, I1, f"warp.elect {handle}", {c: r == 0 for c, r in ranks.items()})


@dataclass(frozen=True)
class GroupBy:
    label: Payload

    @property
    def name(self) -> str:
        return f"group.{self.label.name}"

    def write(self, kernel: Kernel, place: Place) -> None:
        with Group(self.label).enter(kernel, place) as grouped:
            Members().write(kernel, grouped)


class FalseClaim:
    """Stands behind a `warp.ascribe` that is wrong for some lane, so the run must trap."""

    name = "trap"

    def write(self, kernel: Kernel, place: Place) -> None:
        Members().write(kernel, place)
