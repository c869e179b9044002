"""The matrix: which combinations of op, kind, type and site the whole run and the sample hold."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import get_args

from . import payloads, sites
from .combiners import COMBINERS, Combiner, built_in
from .covering import Axes, Case, Family
from .handles import Site
from .ops import Op, Twice
from .ops.combining import Reduce, Scan
from .ops.idioms import Arms, Form, Ladder, LeaderAtomic, OneReader, Reader, Several
from .ops.moving import AssumeUniform, Broadcast, Guard, Merge, Offsets, Shuffle, Sort, Sync
from .ops.voting import SET_OPS, Ballot, FalseClaim, GroupBy, MaskSet, Match, Members, Vote
from .payloads import (
    EVERY_TYPE,
    F16,
    F32,
    I1,
    I8,
    I16,
    I32,
    I64,
    NESTED,
    Float,
    Payload,
    Scalar,
    Vector,
)

_BOTH = (False, True)
_MODES = ("xor", "up", "down", "idx", "rotate")


def _site_axes(every: Iterable[Site], main: Sequence[Site]) -> list[tuple[Site, Axes]]:
    """Besides `site`: `main` has the main sites, `size` `all` and the tiles, `all` just that."""
    parts = {"main": main, "size": (sites.WHOLE, *sites.TILES.values()), "all": (sites.WHOLE,)}
    return [
        (s, {"site": s, **{axis: s if s in part else None for axis, part in parts.items()}})
        for s in every
    ]


_SITES = _site_axes(sites.SITES, sites.MAIN_SITES)
_BLOCK_SITES = _site_axes(sites.BLOCK_SITES, sites.MAIN_BLOCK_SITES)


def _shuffle_fits(op: Op, site: Site) -> bool:
    return isinstance(op, Shuffle) and op.fits(site.type)


def _shuffles() -> Iterator[Family]:
    some_offsets = [offsets for offsets in get_args(Offsets) if offsets != "every"]
    yield Family(
        [
            (Shuffle(m, o, g, t), {"mode": m, "offsets": o, "guard": g, "type": t})
            for m, o, g, t in itertools.product(_MODES, some_offsets, get_args(Guard), EVERY_TYPE)
        ],
        _SITES,
        whole=["mode offsets guard main", "mode site", "offsets guard site", "type guard mode"],
        sample=["mode offsets guard", "mode main", "site", "type"],
        fits=_shuffle_fits,
    )
    # Chips have special instructions for particular offsets.
    yield Family(
        [
            (Shuffle(m, "every", g, I32), {"mode": m, "guard": g})
            for m in _MODES
            for g in get_args(Guard)
        ],
        _SITES,
        whole=["mode guard size", "mode guard main"],
        sample=["mode size", "mode guard"],
        fits=_shuffle_fits,
    )


def _combiner_axes(combiner: Combiner) -> Axes:
    """`word` has the kinds on i32 and f32, which chips reduce best, and the regions."""
    is_float = isinstance(combiner.types[0].leaves[0], Float)
    is_word = combiner.types[0] in (I32, F32) or combiner.region
    return {
        "kind": (combiner.name, is_float),
        "type": combiner.type_name,
        "word": combiner if is_word else None,
        "byte": combiner if combiner.types == (I8,) else None,
        "region": combiner if combiner.region else None,
    }


def _reductions(is_block_wide: bool) -> Iterator[tuple[Op, Axes]]:
    for combiner, has_heads, may_reorder in itertools.product(COMBINERS, _BOTH, _BOTH):
        if may_reorder and (
            combiner.name not in ("add", "mul") or combiner.types[0] not in payloads.FLOATS
        ):
            continue
        if not (has_heads and is_block_wide):
            op = Reduce(combiner, has_heads, may_reorder, is_block_wide)
            yield op, {**_combiner_axes(combiner), "form": op.form, "plain": not op.form or None}


def _scans(is_block_wide: bool) -> Iterator[tuple[Op, Axes]]:
    for combiner in COMBINERS:
        for is_exclusive, has_init, has_heads, has_total in itertools.product(_BOTH, repeat=4):
            op = Scan(combiner, is_exclusive, has_init, has_heads, has_total, is_block_wide)
            if op.is_valid and not (has_heads and is_block_wide):
                yield (
                    op,
                    {
                        **_combiner_axes(combiner),
                        "form": op.form,
                        "plain": not has_heads or None,
                        "bare": not (has_heads or has_init) or None,
                    },
                )


def _combining() -> Iterator[Family]:
    yield Family(
        [*_reductions(is_block_wide=False)],
        _SITES,
        whole=[
            "plain word main",
            "plain word size",
            "kind site",
            "plain kind type",
            "form site",
            "type main",
            "form kind",
        ],
        sample=[
            "plain word all",
            "plain byte all",
            "plain region main",
            "plain site",
            "form main",
            "form size",
            "type",
        ],
    )
    yield Family(
        [*_scans(is_block_wide=False)],
        _SITES,
        whole=[
            "form site",
            "bare word main",
            "plain word size",
            "kind type",
            "form kind",
            "type main",
        ],
        sample=["bare word all", "plain site", "form main", "type"],
    )


def _sorts() -> Family:
    keys = [(o, t) for o in ("slt", "sgt", "ult", "ugt") for t in payloads.INTEGERS]
    keys += [(o, t) for o in ("olt", "ogt") for t in payloads.FLOATS]
    return Family(
        [
            (Sort(order, key, carried), {"order": order, "key": key, "carried": carried})
            for order, key in keys
            if isinstance(key, Scalar)
            for carried in ((), (I32,), (I8, F16), (NESTED,))
        ],
        _SITES,
        whole=["order key", "carried site", "order size", "key carried"],
        sample=["order carried", "key", "size"],
        fits=lambda op, site: site.type.has_every_position,
    )


def _others() -> Iterator[Family]:
    typed: list[tuple[Op, Axes]] = [
        (make(payload), {"op": make, "type": payload})
        for make in (Broadcast, Match, GroupBy, Merge)
        for payload in EVERY_TYPE
    ]
    yield Family(typed, _SITES, whole=["op site", "op type"], sample=["op main", "site", "type"])
    plain: list[Op] = [Vote("all"), Vote("any"), Ballot(), Members(), Sync("global")]
    yield Family(
        [(op, {"op": op}) for op in plain], _SITES, whole=["op site"], sample=["op main", "site"]
    )
    rare: list[Op] = [
        *map(MaskSet, SET_OPS),
        Sync("workgroup"),
        AssumeUniform(I32),
        AssumeUniform(NESTED),
    ]
    yield Family([(op, {"op": op}) for op in rare], _SITES, ["op main", "site"], sample=["op"])
    yield Family([(FalseClaim(), {})], _site_axes(sites.FALSE_CLAIMS, ()), ["site"], ["site"])


def _block_ops() -> Iterator[Family]:
    def once_and_twice(ops: Iterable[tuple[Op, Axes]]) -> list[tuple[Op, Axes]]:
        return [
            (Twice(op) if twice else op, {**axes, "twice": twice})
            for op, axes in ops
            for twice in _BOTH
        ]

    yield Family(
        once_and_twice(_reductions(is_block_wide=True)),
        _BLOCK_SITES,
        whole=["plain word main", "form twice site", "type"],
        sample=["plain site", "form twice"],
    )
    yield Family(
        once_and_twice(_scans(is_block_wide=True)),
        _BLOCK_SITES,
        whole=["form site", "word main", "twice site", "type"],
        sample=["site", "form twice"],
    )
    others: list[tuple[Op, Axes]] = [
        *((Broadcast(t, is_block_wide=True), {"op": "", "type": t}) for t in EVERY_TYPE),
        *((Vote(m, is_block_wide=True), {"op": m, "type": None}) for m in ("all", "any")),
    ]
    yield Family(
        once_and_twice(others),
        _BLOCK_SITES,
        whole=["op site", "op twice main", "type"],
        sample=["op main", "site"],
    )


def _folds() -> Iterator[Family]:
    """Operands that the compiler knows to be uniform or constant."""
    types: tuple[Payload, ...] = (I1, I32, I64)
    exact = [c for c in COMBINERS if c.types[0] in types and c.associative_patterns]
    ops: list[Op] = [Vote("all"), Vote("any"), Ballot(), Sort("slt", I32, (I32,))]
    ops += [make(I32) for make in (Broadcast, Match, GroupBy, Merge)]
    ops += [Shuffle(m, "constant", g, I32) for m in _MODES for g in get_args(Guard)]
    ops += [Reduce(c, has_heads) for c in exact for has_heads in _BOTH]
    ops += [Reduce(c) for c in COMBINERS if c.types == (F32,)]
    ops += [Scan(c, is_exclusive) for c in exact for is_exclusive in _BOTH if not c.region]

    def fits(op: Op, site: Site) -> bool:
        if isinstance(op, Shuffle):
            return op.fits(site.type)
        return site.type.has_every_position or not isinstance(op, Sort)

    block_ops: list[Op] = [Vote("all", True), Vote("any", True), Broadcast(I32, True)]
    block_ops += [Reduce(c, is_block_wide=True) for c in exact if c.types == (I32,)]
    for operands in ("uniform", "constant"):
        with_axes: list[tuple[Op, Axes]] = [(op, {"op": op, "class": type(op)}) for op in ops]
        yield Family(with_axes, _SITES, ["class main", "op"], ["class"], fits, operands)
        with_axes = [(op, {"op": op, "class": type(op)}) for op in block_ops]
        yield Family(with_axes, _BLOCK_SITES, ["op"], ["class"], operands=operands)


def _special_reductions() -> Iterator[Family]:
    """Kinds and types for which some chip has a sequence of its own."""
    wide = [c for c in COMBINERS if c.types[0] in (I64, F16, payloads.F64)]
    extremes = [c for c in COMBINERS if c.types == (F32,) and c.name not in ("add", "mul")]
    ops = [*map(Reduce, wide), *(Reduce(c, has_no_nan=True) for c in extremes)]
    yield Family([(op, {"op": op}) for op in ops], _SITES, ["op main", "op size"], ["op all"])
    shapes = ((4, F32), (8, F32), (7, F32), (19, I32), (5, I64), (8, F16), (12, I16))
    vectors = [
        Reduce(built_in(kind, Vector((count,), element)))
        for count, element in shapes
        for kind in ("add", "maxnumf" if isinstance(element, Float) else "minsi")
    ]
    yield Family(
        [(op, {"op": op}) for op in vectors], _SITES, ["op size", "op main"], ["op all", "size"]
    )
    segmented = [c for c in COMBINERS if c.types in ((I32,), (F32,)) and c.associative_patterns]
    over_segments: list[Op] = [Reduce(c, has_heads=True) for c in segmented]
    over_segments += [Scan(c, has_heads=True) for c in segmented]
    yield Family([(op, {"op": op}) for op in over_segments], _SITES, ["op size"], ["op", "size"])


def _idioms() -> Iterator[Family]:
    words = [c for c in COMBINERS if c.types in ((I32,), (F32,)) and not c.region]
    sums = [built_in("add", payload) for payload in (I32, F32, I64, F16)]
    names = ("kind", "mode", "order", "form", "reader", "rungs")
    choices = itertools.product(
        words, ("xor", "down"), _BOTH, get_args(Form), get_args(Reader), (2, 6, -1)
    )
    yield Family(
        [
            (
                Ladder(*choice),
                {
                    **dict(zip(names, choice, strict=True)),
                    "sum": choice[0] if choice[0].name == "add" else None,
                },
            )
            for choice in choices
        ],
        _SITES,
        whole=["sum mode order reader rungs all", "kind mode order", "form mode size", "form site"],
        sample=["sum mode order reader all", "form order rungs", "kind", "size"],
        fits=lambda op, site: site.type.has_every_position,
    )
    yield Family(
        [
            (Several(c, count, order), {"kind": c, "count": count, "order": order})
            for c in words + sums[2:]
            for count in (2, 3, 4, 8, 17)
            for order in ("stored", "loaded", "chained")
        ],
        _SITES,
        whole=["count order size", "kind order all", "order site"],
        sample=["count order all", "main"],
    )
    some = [*sums, built_in("maxnumf", F32)]
    for is_block_wide, where in ((False, _SITES), (True, _BLOCK_SITES)):
        yield Family(
            [
                (OneReader(c, reader, is_block_wide), {"kind": c, "reader": reader})
                for c in some
                for reader in get_args(Reader)[1:]
            ],
            where,
            whole=["reader site", "kind reader main"],
            sample=["reader site" if is_block_wide else "reader main"],
        )
    others: list[Op] = [*map(LeaderAtomic, get_args(Reader)), *map(Arms, _BOTH)]
    yield Family([(op, {"op": op}) for op in others], _SITES, ["op site"], ["op main"])


def _families() -> list[Family]:
    plain = [*_shuffles(), *_combining(), _sorts(), *_others(), *_block_ops(), *_folds()]
    return [*plain, *_special_reductions(), *_idioms()]


def choose_cases(seed: int, is_sample: bool) -> list[Case]:
    return [
        case
        for index, family in enumerate(_families())
        for case in family.cover(
            family.sample if is_sample else family.whole, Random(f"{seed} {index}")
        )
    ]


def find_cases(names: Sequence[str]) -> list[Case | None]:
    families = _families()
    return [next((c for f in families for c in f.find(name)), None) for name in names]
