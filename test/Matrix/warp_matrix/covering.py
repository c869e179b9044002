"""Chooses few cases that still hold every combination of some axes."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from .handles import Site
from .kernel import Kernel, Operands
from .ops import Op
from .ops.voting import FalseClaim

# The value of an op or a site on each axis. None takes it out of the demands that name the axis.
Axes = Mapping[str, Hashable]
_CANDIDATES = 12


@dataclass(frozen=True)
class Case:
    op: Op
    site: Site
    operands: Operands = "varying"

    @property
    def name(self) -> str:
        operands = "" if self.operands == "varying" else f":{self.operands}"
        return f"{self.op.name}{operands}@{self.site.name}"

    @property
    def must_trap(self) -> bool:
        return isinstance(self.op, FalseClaim)

    def write(self, kernel: Kernel, seed: int) -> None:
        """Its data depends on nothing but its name, the seed and the width."""
        kernel.rng.seed(f"{seed} {self.name}")
        kernel.operands = self.operands
        kernel.line(f"// {self.name}")
        with self.site.enter(kernel) as place:
            self.op.write(kernel, place)


@dataclass(frozen=True)
class Family:
    """Ops times sites. A demand such as "kind site" asks for every valid pair of those two."""

    ops: Sequence[tuple[Op, Axes]]
    sites: Sequence[tuple[Site, Axes]]
    whole: Sequence[str]
    sample: Sequence[str]
    fits: Callable[[Op, Site], bool] = lambda op, site: True
    operands: Operands = "varying"

    def find(self, name: str) -> Iterator[Case]:
        for site, _ in self.sites:
            if name.endswith("@" + site.name):
                cases = (Case(op, site, self.operands) for op, _ in self.ops if self.fits(op, site))
                yield from (case for case in cases if case.name == name)

    def cover(self, demands: Sequence[str], rng: Random) -> Iterator[Case]:
        """Greedy: for each missing combination, the candidate that brings the most others."""
        op_keys = [_project(self.ops, demand) for demand in demands]
        site_keys = [_project(self.sites, demand) for demand in demands]
        covered: set[Hashable] = set()

        def combinations(pair: tuple[int, int]) -> set[Hashable]:
            keys = ((op_keys[d][pair[0]], site_keys[d][pair[1]], d) for d in range(len(demands)))
            return {key for key in keys if None not in key[0] + key[1]}

        def fits(pair: tuple[int, int]) -> bool:
            return self.fits(self.ops[pair[0]][0], self.sites[pair[1]][0])

        for d in range(len(demands)):
            ops, sites = _gather(op_keys[d]), _gather(site_keys[d])
            for op_key, site_key in itertools.product(ops, sites):
                if (op_key, site_key, d) in covered:
                    continue
                some_ops, some_sites = ops[op_key], sites[site_key]
                guesses = [
                    (rng.choice(some_ops), rng.choice(some_sites)) for _ in range(_CANDIDATES)
                ]
                candidates = [*filter(fits, guesses)] or [
                    *filter(fits, itertools.product(some_ops, some_sites))
                ]
                if candidates:
                    op, site = max(candidates, key=lambda pair: len(combinations(pair) - covered))
                    covered |= combinations((op, site))
                    yield Case(self.ops[op][0], self.sites[site][0], self.operands)


def _project(items: Sequence[tuple[object, Axes]], demand: str) -> list[tuple[Hashable, ...]]:
    return [tuple(axes[name] for name in demand.split() if name in axes) for _, axes in items]


def _gather(keys: list[tuple[Hashable, ...]]) -> dict[tuple[Hashable, ...], list[int]]:
    indices: dict[tuple[Hashable, ...], list[int]] = {}
    for index, key in enumerate(keys):
        if None not in key:
            indices.setdefault(key, []).append(index)
    return indices
