"""What each collective means for one group, written from the ops' descriptions alone."""

from collections.abc import Callable, Sequence

from .payloads import Float, Scalar, Value

Combine = Callable[[Value, Value], Value]


def shuffle_source(mode: str, position: int, offset: int, size: int) -> int | None:
    """The position that a lane reads, or None past the edge."""
    if mode == "up":
        return position - offset if offset <= position else None
    if mode == "down":
        return position + offset if position + offset < size else None
    return {"xor": position ^ offset, "idx": offset, "rotate": position + offset}[mode] % size


def reduce(combine: Combine, by_lane: dict[int, Value]) -> Value:
    """A balanced tree over lane numbers: neighbours first, lower ones left, absent ones skipped."""
    level = dict(sorted(by_lane.items()))
    while len(level) > 1:
        parents: dict[int, Value] = {}
        for node, value in level.items():
            left = parents.get(node // 2)
            parents[node // 2] = value if left is None else combine(left, value)
        level = parents
    [total] = level.values()
    return total


def segments(group: Sequence[int], is_head: Callable[[int], object]) -> list[list[int]]:
    found: list[list[int]] = []
    for member in group:
        if not found or is_head(member):
            found.append([])
        found[-1].append(member)
    return found


def exclusive(
    combine: Combine, inclusive: Sequence[Value], inits: Sequence[Value] | None, identity: Value
) -> list[Value]:
    if inits is None:
        return [identity, *inclusive[:-1]]
    return [inits[0], *map(combine, inits[1:], inclusive)]


def sort_key(order: str, key: Scalar, bits: int) -> tuple[bool, float]:
    """For a stable sort in ascending order. NaNs come last, and the two zeros tie."""
    direction = 1 if order.endswith("lt") else -1
    if isinstance(key, Float):
        return (True, 0) if key.is_nan(bits) else (False, direction * key.decode(bits))
    return False, direction * (key.signed(bits) if order.startswith("s") else bits)


def combine_integers(kind: str, scalar: Scalar) -> Callable[[int, int], int]:
    ones, sign = scalar.ones, scalar.sign
    kinds: dict[str, Callable[[int, int], int]] = {
        "add": lambda a, b: (a + b) & ones,
        "mul": lambda a, b: (a * b) & ones,
        "and": lambda a, b: a & b,
        "or": lambda a, b: a | b,
        "xor": lambda a, b: a ^ b,
        "minui": min,
        "maxui": max,
        "minsi": lambda a, b: a if a ^ sign < b ^ sign else b,
        "maxsi": lambda a, b: a if a ^ sign > b ^ sign else b,
    }
    return kinds[kind]


def combine_floats(kind: str, real: Float) -> Callable[[int, int], int]:
    if kind == "add":
        return lambda a, b: real.encode(real.decode(a) + real.decode(b))
    if kind == "mul":
        return lambda a, b: real.encode(real.decode(a) * real.decode(b))
    choose, keeps_nan = min if kind.startswith("min") else max, kind.endswith("imumf")

    def extreme(a: int, b: int) -> int:
        if real.is_nan(a) or real.is_nan(b):
            return a if real.is_nan(a) == keeps_nan else b
        return choose(a, b, key=lambda bits: (real.decode(bits), bits < real.sign))

    return extreme


def identity(kind: str, scalar: Scalar) -> int:
    """What the first lane of an exclusive scan gets without `init`."""
    if isinstance(scalar, Float):
        if kind in ("add", "mul"):
            return scalar.encode(kind == "mul")
        return scalar.infinity | (scalar.sign if kind.startswith("max") else 0)
    others = {"mul": 1, "and": scalar.ones, "minui": scalar.ones}
    return (others | {"minsi": scalar.sign - 1, "maxsi": scalar.sign}).get(kind, 0)
