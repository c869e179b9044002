"""The ways to a handle. A site is a launch, then steps that split, view, branch or call.

Each step writes its ops around the rest of the case, and works out the groups that remain.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from . import data
from .kernel import MAX_TRIPS, Kernel, Place
from .launches import EVEN, HIGH_HALF, LOW_HALF, ODD, HandleType, LaneSet, Launch
from .payloads import I1, I32, INDEX, Payload


def _keep(groups: list[list[int]], is_kept: Callable[[int], object]) -> list[list[int]]:
    return [kept for group in groups if (kept := [c for c in group if is_kept(c)])]


def partition(groups: list[list[int]], label: Callable[[int], Hashable]) -> list[list[int]]:
    parts: dict[Hashable, list[int]] = {}
    for group in groups:
        for column in group:
            parts.setdefault((group[0], label(column)), []).append(column)
    return list(parts.values())


def dynamic(handle: HandleType) -> HandleType:
    return HandleType(pin=handle.pin)


def _run_on(kernel: Kernel, place: Place) -> AbstractContextManager[None]:
    return kernel.region(f"warp.on {place.handle} : {place.type.mlir}")


class Step(ABC):
    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    def result_type(self, handle: HandleType) -> HandleType:
        return handle

    @abstractmethod
    def enter(self, kernel: Kernel, place: Place) -> AbstractContextManager[Place]: ...


class _Split(Step):
    """Runs the case in one half of a `warp.diverge`."""

    @abstractmethod
    def choose(self, kernel: Kernel, place: Place) -> tuple[str, Callable[[int], object]]:
        """The clause of the op, and which columns it puts inside."""

    def result_type(self, handle: HandleType) -> HandleType:
        return dynamic(handle)

    def other_type(self, handle: HandleType) -> HandleType:
        return dynamic(handle)

    @property
    def takes_outside(self) -> bool:
        return False

    @contextmanager
    def enter(self, kernel: Kernel, place: Place) -> Iterator[Place]:
        with self.split(kernel, place) as half, _run_on(kernel, half):
            yield half

    @contextmanager
    def split(self, kernel: Kernel, place: Place) -> Iterator[Place]:
        clause, is_inside = self.choose(kernel, place)
        halves = kernel.ops(2, f"warp.diverge {place.handle} {clause} : {place.type.mlir}")
        mine, other = reversed(halves) if self.takes_outside else halves
        handle = self.result_type(place.type)
        groups = _keep(place.groups, lambda column: bool(is_inside(column)) != self.takes_outside)
        yield replace(place, handle=mine, type=handle, groups=groups)
        kernel.op(f"warp.merge {mine}, {other} : {handle.mlir}, {self.other_type(place.type).mlir}")


@dataclass(frozen=True)
class By(_Split):
    lanes: LaneSet

    @property
    def name(self) -> str:
        return self.lanes.spelling

    def result_type(self, handle: HandleType) -> HandleType:
        return replace(handle, lanes=handle.lanes & self.lanes) if handle.lanes else dynamic(handle)

    def other_type(self, handle: HandleType) -> HandleType:
        return By(~self.lanes).result_type(handle)

    def choose(self, kernel: Kernel, place: Place) -> tuple[str, Callable[[int], object]]:
        mask = self.lanes.mask(kernel.width)
        return f"by {self.lanes.spelling}", lambda column: mask >> kernel.lane(column) & 1


class If(_Split):
    def choose(self, kernel: Kernel, place: Place) -> tuple[str, Callable[[int], object]]:
        flags = kernel.generate(place.groups, data.SPLITS)
        flags = {column: (flag ^ self.takes_outside,) for column, (flag,) in flags.items()}
        [flag] = kernel.load((I1,), flags, place.column)
        return f"if {flag}", lambda column: flags[column][0]


class Else(If):
    @property
    def takes_outside(self) -> bool:
        return True


class Mask(_Split):
    """Splits by a run-time mask."""

    def choose(self, kernel: Kernel, place: Place) -> tuple[str, Callable[[int], object]]:
        flags = kernel.generate(place.groups, data.SPLITS)
        [flag] = kernel.load((I1,), flags, place.column)
        mask = kernel.op(f"warp.ballot {place.handle}, {flag} : {place.type.mlir}")
        return f"by {mask}", lambda column: flags[column][0]


@dataclass(frozen=True)
class Ahead(Step):
    """Splits, but does not enter the half: the next step splits it while all lanes still run."""

    step: _Split

    @property
    def name(self) -> str:
        return f"{self.step.name}.ahead"

    def result_type(self, handle: HandleType) -> HandleType:
        return self.step.result_type(handle)

    def enter(self, kernel: Kernel, place: Place) -> AbstractContextManager[Place]:
        return self.step.split(kernel, place)


class Regroup(Step):
    """Reaches `high_half` by merging its even lanes with its odd ones."""

    def result_type(self, handle: HandleType) -> HandleType:
        return replace(handle, lanes=HIGH_HALF)

    @contextmanager
    def enter(self, kernel: Kernel, place: Place) -> Iterator[Place]:
        def spell(*sets: LaneSet) -> str:
            return ", ".join(replace(place.type, lanes=lanes).mlir for lanes in sets)

        even, odd = kernel.ops(2, f"warp.diverge {place.handle} by even : {place.type.mlir}")
        evens = kernel.ops(2, f"warp.diverge {even} by low_half : {spell(EVEN)}")
        odds = kernel.ops(2, f"warp.diverge {odd} by low_half : {spell(ODD)}")
        low, high = (
            kernel.op(f"warp.merge {a}, {b} : {spell(EVEN & half, ODD & half)}")
            for a, b, half in zip(evens, odds, (LOW_HALF, HIGH_HALF), strict=True)
        )
        groups = _keep(place.groups, lambda column: kernel.lane(column) >= kernel.width // 2)
        upper = replace(place, handle=high, type=self.result_type(place.type), groups=groups)
        with _run_on(kernel, upper):
            yield upper
        kernel.op(f"warp.merge {low}, {high} : {spell(LOW_HALF, HIGH_HALF)}")


class _View(Step):
    mnemonic: str

    @contextmanager
    def enter(self, kernel: Kernel, place: Place) -> Iterator[Place]:
        handle = self.result_type(place.type)
        view = kernel.op(
            f"warp.{self.mnemonic} {place.handle} : {place.type.mlir} -> {handle.mlir}"
        )
        size = handle.tile or kernel.width
        groups = partition(place.groups, lambda column: kernel.lane(column) // size)
        yield replace(place, handle=view, type=handle, groups=groups)


@dataclass(frozen=True)
class Tile(_View):
    size: int
    mnemonic = "tile"

    @property
    def name(self) -> str:
        return f"tile{self.size}"

    def result_type(self, handle: HandleType) -> HandleType:
        return HandleType(tile=self.size)


class Erase(_View):
    mnemonic = "erase"

    def result_type(self, handle: HandleType) -> HandleType:
        return dynamic(handle)


@dataclass(frozen=True)
class Ascribe(_View):
    claim: HandleType
    mnemonic = "ascribe"

    def result_type(self, handle: HandleType) -> HandleType:
        return self.claim


@dataclass(frozen=True)
class Group(Step):
    label: Payload = I32

    def result_type(self, handle: HandleType) -> HandleType:
        return dynamic(handle)

    @contextmanager
    def enter(self, kernel: Kernel, place: Place) -> Iterator[Place]:
        labels = kernel.generate(place.groups, data.labels((self.label,)))
        [label] = kernel.load((self.label,), labels, place.column)
        types = f"{place.type.mlir}, {self.label.mlir}"
        view = kernel.op(f"warp.group {place.handle} by {label} : {types}")
        groups = partition(place.groups, labels.__getitem__)
        yield replace(place, handle=view, type=dynamic(place.type), groups=groups)


def _load_per_group(kernel: Kernel, place: Place, numbers: list[int]) -> tuple[str, dict[int, int]]:
    """Gives each group one of `numbers`, in a way that the checker knows to be uniform."""
    chosen = {group[0]: kernel.rng.choice(numbers) for group in place.groups}
    by_column = {column: chosen[group[0]] for group in place.groups for column in group}
    values = {column: (number,) for column, number in chosen.items()}
    if place.type.tile:
        size = kernel.constant(place.type.tile, "index")
        tile = kernel.op(f"arith.divui %thread, {size} : index")
        first = kernel.op(f"arith.muli {tile}, {size} : index")
        column = kernel.op(f"arith.addi {place.base}, {first} : index")
        return kernel.load((I32,), values, column)[0], by_column
    [own] = kernel.load((I32,), values, place.column)
    return kernel.op(f"warp.broadcast {place.handle}, {own} : {place.type.mlir}, i32"), by_column


class Branch(Step):
    """An `scf.if` that whole groups take or skip."""

    @contextmanager
    def enter(self, kernel: Kernel, place: Place) -> Iterator[Place]:
        number, is_taken = _load_per_group(kernel, place, [0, 1, 1])
        condition = kernel.op(f"arith.trunci {number} : i32 to i1")
        with kernel.region(f"scf.if {condition}"):
            yield replace(place, groups=_keep(place.groups, is_taken.__getitem__))


@contextmanager
def _repeat(kernel: Kernel, place: Place, count: str, trips: dict[int, int]) -> Iterator[Place]:
    zero, one, trip = kernel.constant(0, "index"), kernel.constant(1, "index"), kernel.name()
    end = kernel.op(f"arith.index_castui {count} : i32 to index")
    stride = kernel.constant(kernel.grid_threads, "index")
    groups = [
        [column + done * kernel.grid_threads for column in group]
        for group in place.groups
        for done in range(trips[group[0]])
    ]
    with kernel.region(f"scf.for {trip} = {zero} to {end} step {one}"):
        skipped = kernel.op(f"arith.muli {trip}, {stride} : index")
        base = kernel.op(f"arith.addi {place.base}, {skipped} : index")
        column = kernel.op(f"arith.addi {base}, %thread : index")
        yield replace(place, groups=groups, base=base, column=column)


class Loop(Step):
    """An `scf.for` whose trip count differs from group to group."""

    def enter(self, kernel: Kernel, place: Place) -> AbstractContextManager[Place]:
        return _repeat(kernel, place, *_load_per_group(kernel, place, [0, 1, 1, 2, MAX_TRIPS]))


class BlockLoop(Step):
    """An `scf.for` whose trip count differs from block to block."""

    def enter(self, kernel: Kernel, place: Place) -> AbstractContextManager[Place]:
        trips = {c: MAX_TRIPS - c // kernel.launch.threads % MAX_TRIPS for c in place.columns}
        [count] = kernel.load((I32,), {c: (n,) for c, n in trips.items()}, place.base)
        return _repeat(kernel, place, count, trips)


@dataclass(frozen=True)
class Below(Step):
    """Keeps the threads below a run-time multiple of 64: by comparing the thread's number, or that
    of its run of 64, or as the bound of a loop that strides by the block."""

    form: Literal["thread", "run", "stride"]

    @property
    def name(self) -> str:
        return f"below.{self.form}"

    @contextmanager
    def enter(self, kernel: Kernel, place: Place) -> Iterator[Place]:
        threads, is_loop = kernel.launch.threads, self.form == "stride"
        most = threads // 64 * (MAX_TRIPS if is_loop else 1)
        runs = {c: most - c // threads % (most + 1) for c in map(kernel.block_start, place.columns)}
        [count] = kernel.load((INDEX,), {c: (n,) for c, n in runs.items()}, place.base)
        size = kernel.constant(64, "index")
        own, end = "%thread", kernel.op(f"arith.muli {count}, {size} : index")
        groups = [
            [column + trip * kernel.grid_threads for column in group]
            for group in place.groups
            for trip in range(MAX_TRIPS)
            if group[0] % threads + trip * threads < 64 * runs[kernel.block_start(group[0])]
        ]
        if self.form == "run":
            own, end = kernel.op(f"arith.divui %thread, {size} : index"), count
        if not is_loop:
            with kernel.region(f"scf.if {kernel.op(f'arith.cmpi ult, {own}, {end} : index')}"):
                yield replace(place, groups=groups)
            return
        at, stride = kernel.name(), kernel.constant(kernel.grid_threads, "index")
        with kernel.region(
            f"scf.for {at} = %thread to {end} step {kernel.constant(threads, 'index')}"
        ):
            trip = kernel.op(f"arith.divui {at}, {kernel.constant(threads, 'index')} : index")
            skipped = kernel.op(f"arith.muli {trip}, {stride} : index")
            base = kernel.op(f"arith.addi {place.base}, {skipped} : index")
            column = kernel.op(f"arith.addi {base}, %thread : index")
            yield replace(place, groups=groups, base=base, column=column)


class Call(Step):
    @contextmanager
    def enter(self, kernel: Kernel, place: Place) -> Iterator[Place]:
        callee = "@callee_" + kernel.name()[1:]
        names = [place.handle, "%in", "%out", "%thread", place.base, place.column]
        types = [place.type.mlir, "!in", "!out", "index", "index", "index"]
        kernel.line(f"func.call {callee}({', '.join(names)}) : ({', '.join(types)}) -> ()")
        parameters = ", ".join(map(": ".join, zip(names, types, strict=True)))
        with kernel.function(f"{callee}({parameters})"):
            yield place


class Site:
    def __init__(self, launch: Launch, *steps: Step) -> None:
        self.launch = launch
        self.steps = steps
        self.name = "/".join([launch.name, *(step.name for step in steps)])

    @cached_property
    def type(self) -> HandleType:
        handle = self.launch.entry
        for step in self.steps:
            handle = step.result_type(handle)
        return handle

    @contextmanager
    def enter(self, kernel: Kernel) -> Iterator[Place]:
        place = kernel.entry()
        with ExitStack() as stack:
            for step in self.steps:
                place = stack.enter_context(step.enter(kernel, place))
            yield place
