"""Several ops that the compiler rewrites together, each beside forms that it must leave alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

from .. import data, reference
from ..combiners import Combiner
from ..expectation import Expectation, Slack
from ..handles import dynamic
from ..kernel import Kernel, Place
from ..payloads import I1, I32, Float, Value
from . import join_name, whole_blocks
from .combining import spell_combining

Reader = Literal["all", "elected", "lane0", "thread0", "lane1"]
Form = Literal["flat", "for", "while"]


def _find_readers(kernel: Kernel, place: Place, reader: Reader) -> list[int]:
    if reader == "all":
        return place.columns
    if reader == "elected":
        return [group[0] for group in place.groups]
    threads = kernel.launch.threads
    size = threads if reader == "thread0" else kernel.width
    return [column for column in place.columns if column % threads % size == int(reader[-1])]


@contextmanager
def _only(kernel: Kernel, place: Place, reader: Reader) -> Iterator[Place]:
    """A branch that only some lanes take."""
    if reader == "all":
        yield place
        return
    if reader == "elected":
        condition = kernel.op(f"warp.elect {place.handle} : {place.type.mlir}")
    else:
        own = "%thread" if reader == "thread0" else kernel.op("gpu.lane_id")
        number = kernel.constant(int(reader[-1]), "index")
        condition = kernel.op(f"arith.cmpi eq, {own}, {number} : index")
    with kernel.region(f"scf.if {condition}"):
        yield replace(place, groups=[[c] for c in _find_readers(kernel, place, reader)])


def _store_total(
    kernel: Kernel, place: Place, combiner: Combiner, names: list[str], totals: dict[int, Value]
) -> None:
    columns = place.columns
    expected = Expectation(
        "the total", {c: totals[c] for c in columns}, dict.fromkeys(columns, Slack())
    )
    kernel.store(place, combiner.types, names, expected)


def _reduce(
    kernel: Kernel, place: Place, combiner: Combiner, values: dict[int, Value], span: int
) -> dict[int, Value]:
    totals: dict[int, Value] = {}
    for group in place.groups:
        by_lane = {c % kernel.launch.threads % span: values[c] for c in group}
        totals |= dict.fromkeys(group, reference.reduce(combiner.combine, by_lane))
    return totals


@dataclass(frozen=True)
class Ladder:
    """Shuffles by powers of two, each followed by an `arith` op."""

    combiner: Combiner
    mode: Literal["xor", "down"]
    is_rising: bool
    form: Form
    reader: Reader
    # At most this many rungs; if negative, all but so many of the smallest offsets.
    rungs: int

    @property
    def name(self) -> str:
        order = "rising" if self.is_rising else "falling"
        kind, payload = self.combiner.name, self.combiner.type_name
        return f"ladder.{self.mode}.{order}.{self.form}.{self.reader}.{self.rungs}.{kind}.{payload}"

    def _rung(self, kernel: Kernel, place: Place, value: str, offset: str) -> str:
        kind, payload = self.combiner.name, self.combiner.types[0]
        if kind in ("add", "mul", "and", "or", "xor"):
            kind += "f" if isinstance(payload.leaves[0], Float) else "i"
        types = f"{place.type.mlir}, {payload.mlir}"
        other = kernel.op(f"warp.shuffle {self.mode} {place.handle}, {value}, {offset} : {types}")
        first, second = kernel.rng.sample([value, other], 2)
        return kernel.op(f"arith.{kind} {first}, {second} : {payload.mlir}")

    def _climb(self, kernel: Kernel, place: Place, value: str, offsets: list[int]) -> str:
        if self.form == "flat" or not offsets:
            for offset in offsets:
                value = self._rung(kernel, place, value, kernel.constant(offset))
            return value
        payload = self.combiner.types[0].mlir
        shift = "arith.shli" if self.is_rising else "arith.shrui"
        zero, one, first = (kernel.constant(number) for number in (0, 1, offsets[0]))
        result, carried, step = kernel.name(), kernel.name(), kernel.name()
        if self.form == "for":
            bounds = f"{step} = {zero} to {kernel.constant(len(offsets))} step {one}"
            loop = f"scf.for {bounds} iter_args({carried} = {value}) -> {payload} : i32"
            with kernel.region(f"{result} = {loop}"):
                distance = kernel.op(f"{shift} {first}, {step} : i32")
                kernel.line(f"scf.yield {self._rung(kernel, place, carried, distance)} : {payload}")
            return result
        end = kernel.constant(offsets[-1] * 2 if self.is_rising else offsets[-1] // 2)
        types = f"{payload}, i32"
        loop = f"scf.while ({carried} = {value}, {step} = {first}) : ({types}) -> ({types})"
        with kernel.region(f"{result}:2 = {loop}"):
            goes_on = kernel.op(f"arith.cmpi ne, {step}, {end} : i32")
            kernel.line(f"scf.condition({goes_on}) {carried}, {step} : {types}")
            kernel.line(f"}} do {{\n^bb0({carried}: {payload}, {step}: i32):")
            total = self._rung(kernel, place, carried, step)
            kernel.line(f"scf.yield {total}, {kernel.op(f'{shift} {step}, {one} : i32')} : {types}")
        return f"{result}#0"

    def write(self, kernel: Kernel, place: Place) -> None:
        combiner, size = self.combiner, kernel.positions(place)
        every = [1 << bit for bit in range(size.bit_length() - 1)]
        offsets = every[: self.rungs] if self.rungs > 0 else every[-self.rungs :]
        offsets.sort(reverse=not self.is_rising)
        [value], values = kernel.draw(place, combiner.types, combiner.patterns)
        total = self._climb(kernel, place, value, offsets)
        for offset in offsets:
            before = dict(values)
            for group in place.groups:
                for position, column in enumerate(group):
                    source = reference.shuffle_source(self.mode, position, offset, size)
                    other = column if source is None else group[source]
                    values[column] = combiner.combine(before[column], before[other])
        with _only(kernel, place, self.reader) as readers:
            _store_total(kernel, readers, combiner, [total], values)


@dataclass(frozen=True)
class Several:
    """Reductions in a row. Each is `stored` before the next, or its input is `loaded` after the
    last, or it is `chained` to a recent total."""

    combiner: Combiner
    count: int
    order: Literal["stored", "loaded", "chained"]

    @property
    def name(self) -> str:
        return f"reduce{self.count}.{self.order}.{self.combiner.name}.{self.combiner.type_name}"

    def write(self, kernel: Kernel, place: Place) -> None:
        combiner = self.combiner
        inputs = (kernel.draw(place, combiner.types, combiner.patterns) for _ in range(self.count))
        results: list[tuple[list[str], dict[int, Value]]] = []
        for names, values in [*inputs] if self.order == "stored" else inputs:
            if self.order == "chained" and len(results) % 3 == 2:
                names, values = kernel.rng.choice(results[-2:])
            total = kernel.ops(1, spell_combining("reduce", combiner, place, names[0]))
            results.append((total, _reduce(kernel, place, combiner, values, kernel.width)))
            if self.order == "stored":
                _store_total(kernel, place, combiner, *results.pop())
        for result in results:
            _store_total(kernel, place, combiner, *result)


@dataclass(frozen=True)
class OneReader:
    """A total that only some lanes store."""

    combiner: Combiner
    reader: Reader
    is_block_wide: bool = False

    @property
    def name(self) -> str:
        kind, payload = self.combiner.name, self.combiner.type_name
        return join_name(self.is_block_wide and "block", "reduce", self.reader, kind, payload)

    def write(self, kernel: Kernel, place: Place) -> None:
        combiner, groups = self.combiner, place
        mnemonic, span = "reduce", kernel.width
        if self.is_block_wide:
            groups, mnemonic, span = whole_blocks(kernel, place), "block.reduce", 1024
        names, values = kernel.draw(groups, combiner.types, combiner.patterns)
        names = kernel.ops(len(names), spell_combining(mnemonic, combiner, place, ", ".join(names)))
        totals = _reduce(kernel, groups, combiner, values, span)
        with _only(kernel, place, self.reader) as readers:
            _store_total(kernel, readers, combiner, names, totals)


@dataclass(frozen=True)
class LeaderAtomic:
    """Every lane stores a word, and some add to their own."""

    reader: Reader

    @property
    def name(self) -> str:
        return f"atomic.{self.reader}"

    def write(self, kernel: Kernel, place: Place) -> None:
        [value], values = kernel.draw(place, (I32,), data.noise((I32,)))
        leaders = set(_find_readers(kernel, place, self.reader))
        doubled: dict[int, Value] = {
            c: ((bits << (c in leaders)) & I32.ones,) for c, (bits,) in values.items()
        }
        row = kernel.store(place, (I32,), [value], Expectation("the word", doubled))
        word = f"%out[{kernel.constant(row, 'index')}, {place.column}]"
        with _only(kernel, place, self.reader):
            kernel.op(f"memref.atomic_rmw addi {value}, {word} : (i32, !out) -> i32")


@dataclass(frozen=True)
class Arms:
    """One op in each half of a split. A division would fault in the other half."""

    divides: bool

    @property
    def name(self) -> str:
        return "arms.divide" if self.divides else "arms.add"

    def write(self, kernel: Kernel, place: Place) -> None:
        [value], values = kernel.draw(place, (I32,), data.noise((I32,)))
        [flag], flags = kernel.draw(place, (I1,), data.FLAGS)
        number, three = kernel.op(f"arith.extui {flag} : i1 to i32"), kernel.constant(3)
        half_type, sides = dynamic(place.type).mlir, []
        arms = f"{'divui' if self.divides else 'addi'} {value}, {number}", f"muli {value}, {three}"
        halves = kernel.ops(2, f"warp.diverge {place.handle} if {flag} : {place.type.mlir}")
        for half, arm in zip(halves, arms, strict=True):
            result = kernel.name()
            with kernel.region(f"{result} = warp.on {half} : {half_type} -> i32"):
                kernel.line(f"warp.yield {kernel.op(f'arith.{arm} : i32')} : i32")
            sides.append(f"{half}({result})")
        merge = f"warp.merge {', '.join(sides)} : {half_type}, {half_type} -> i32"
        expected: dict[int, Value] = {
            column: ((bits + (not self.divides) if flags[column][0] else 3 * bits) & I32.ones,)
            for column, (bits,) in values.items()
        }
        kernel.store(place, (I32,), kernel.ops(2, merge)[1:], Expectation("the result", expected))
