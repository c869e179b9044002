"""Test data. A pattern fills the lanes of one group; the groups of a case take turns at them."""

from collections.abc import Callable, Sequence
from random import Random

from .payloads import Float, Payloads, Scalar, Value, leaves_of

Pattern = Callable[[Random, int], list[Value]]
IntegerPattern = Callable[[Random, Scalar, int], list[int]]
FloatPattern = Callable[[Random, Float, int], list[int]]


def random_bits(rng: Random, scalar: Scalar, count: int) -> list[int]:
    return [rng.getrandbits(scalar.bits) for _ in range(count)]


def odd_numbers(rng: Random, scalar: Scalar, count: int) -> list[int]:
    """Their product never wraps to zero."""
    return [bits | 1 for bits in random_bits(rng, scalar, count)]


def _extremes(rng: Random, scalar: Scalar, count: int) -> list[int]:
    edges = [0, 1, scalar.ones, scalar.sign, scalar.sign - 1, (scalar.sign + 1) & scalar.ones]
    return rng.choices(rng.sample(edges, rng.randint(1, len(edges))), k=count)


def _ties(rng: Random, scalar: Scalar, count: int) -> list[int]:
    return rng.choices(random_bits(rng, scalar, 3), k=count)


def _one_bit_from(base: Callable[[Random, Scalar], int]) -> IntegerPattern:
    def pattern(rng: Random, scalar: Scalar, count: int) -> list[int]:
        start, share = base(rng, scalar), scalar.bits / count / 2
        return [
            start ^ ((rng.random() < share) << rng.randrange(scalar.bits)) for _ in range(count)
        ]

    return pattern


def _negative(rng: Random, scalar: Scalar, count: int) -> list[int]:
    return [bits | scalar.sign for bits in random_bits(rng, scalar, count)]


_INTEGER_PATTERNS: Sequence[IntegerPattern] = (
    random_bits,
    odd_numbers,
    _extremes,
    _ties,
    _negative,
    _one_bit_from(lambda _, scalar: 0),
    _one_bit_from(lambda _, scalar: scalar.ones),
    _one_bit_from(lambda rng, scalar: rng.getrandbits(scalar.bits)),
)


def ordinary(rng: Random, real: Float, count: int) -> list[int]:
    return [real.encode(rng.uniform(-2, 2) * 2 ** rng.randint(-3, 3)) for _ in range(count)]


def _near_one(rng: Random, real: Float, count: int) -> list[int]:
    return [real.encode(rng.uniform(0.97, 1.03) * rng.choice((1, -1))) for _ in range(count)]


def _quiet_bits(rng: Random, real: Float, count: int) -> list[int]:
    """Minima and maxima of a signalling NaN differ by chip, and the ops promise nothing."""
    values = random_bits(rng, real, count)
    return [bits | real.quiet_bit if real.is_nan(bits) else bits for bits in values]


def _zeros(rng: Random, real: Float, count: int) -> list[int]:
    share = rng.choice((0.5, 0.95, 1, 1))
    return [real.sign * (rng.random() < share) for _ in range(count)]


def _specials(rng: Random, real: Float, count: int) -> list[int]:
    magnitudes = [0, 1, real.infinity - 1, real.infinity, real.infinity | real.quiet_bit]
    return rng.choices(magnitudes + [bits | real.sign for bits in magnitudes], k=count)


def _mostly_nan(rng: Random, real: Float, count: int) -> list[int]:
    share, nan = rng.choice((0.8, 1)), real.infinity | real.quiet_bit
    return [nan if rng.random() < share else bits for bits in ordinary(rng, real, count)]


def _float_ties(rng: Random, real: Float, count: int) -> list[int]:
    return rng.choices([0, real.sign, *ordinary(rng, real, 2)], k=count)


def _spiked(base: FloatPattern) -> FloatPattern:
    """Puts an infinity, a NaN or a zero in one or two lanes."""

    def pattern(rng: Random, real: Float, count: int) -> list[int]:
        values = base(rng, real, count)
        for _ in range(rng.randint(1, 2)):
            spike = rng.choice((real.infinity, real.infinity, real.infinity | real.quiet_bit, 0))
            values[rng.randrange(count)] = spike | rng.choice((0, real.sign))
        return values

    return pattern


def _small_integers(rng: Random, real: Float, count: int) -> list[int]:
    """Every partial sum is exact."""
    room = 2**real.precision / (count + 1) / 2
    if room < 1:
        return [real.encode(rng.choice((1, -1)) * (rng.random() < room)) for _ in range(count)]
    return [real.encode(rng.randint(-int(room), int(room))) for _ in range(count)]


def _powers_of_two(rng: Random, real: Float, count: int) -> list[int]:
    """The product of every run of lanes is exact."""
    levels = [rng.randint(-2, 2) for _ in range(count + 1)]
    return [
        real.encode(rng.choice((1, -1)) * 2.0 ** (levels[i + 1] - levels[i])) for i in range(count)
    ]


ANY_FLOATS: Sequence[FloatPattern] = (
    ordinary,
    _near_one,
    _quiet_bits,
    _zeros,
    _specials,
    _mostly_nan,
    _float_ties,
    _spiked(ordinary),
)
# Where the bracketing is free, no bracketing may overflow.
ADDENDS: Sequence[FloatPattern] = (
    _small_integers,
    ordinary,
    _small_integers,
    _zeros,
    _spiked(_small_integers),
)
FACTORS: Sequence[FloatPattern] = (
    _powers_of_two,
    _near_one,
    _powers_of_two,
    _zeros,
    _spiked(_powers_of_two),
)
NUMBERS: Sequence[FloatPattern] = (ordinary, _zeros, _float_ties)


def values(types: Payloads, floats: Sequence[FloatPattern] = ANY_FLOATS) -> list[Pattern]:
    leaves = leaves_of(types)

    def fill(turn: int, rng: Random, leaf: Scalar, count: int) -> list[int]:
        if isinstance(leaf, Float):
            return floats[turn % len(floats)](rng, leaf, count)
        return _INTEGER_PATTERNS[turn](rng, leaf, count)

    def pattern(turn: int) -> Pattern:
        return lambda rng, n: list(zip(*(fill(turn, rng, x, n) for x in leaves), strict=True))

    return [pattern(turn) for turn in range(len(_INTEGER_PATTERNS))]


def noise(types: Payloads) -> list[Pattern]:
    """Random bits, signalling NaNs among them, so that a wrong source always shows."""
    leaves = leaves_of(types)
    return [lambda rng, n: list(zip(*(random_bits(rng, x, n) for x in leaves), strict=True))]


def labels(types: Payloads) -> list[Pattern]:
    """Values that repeat, and that differ from each other by as little as one bit."""
    leaves = leaves_of(types)

    def neighbours(distinct: int) -> Pattern:
        def pattern(rng: Random, count: int) -> list[Value]:
            pool = noise(types)[0](rng, 1)
            while len(pool) < distinct:
                value, at = list(pool[0]), rng.randrange(len(leaves))
                value[at] ^= 1 << rng.randrange(leaves[at].bits)
                pool.append(tuple(value))
            return rng.choices(pool, k=count)

        return pattern

    def zeros_and_ones(rng: Random, count: int) -> list[Value]:
        """As floats: both zeros, and a NaN."""
        pool = [(0, leaf.sign, leaf.ones) for leaf in leaves]
        return rng.choices(list(zip(*pool, strict=True)), k=count)

    return [*map(neighbours, (1, 2, 2, 3, 5, 12)), zeros_and_ones, *noise(types)]


def _share(share: float) -> Pattern:
    return lambda rng, count: [(int(rng.random() < share),) for _ in range(count)]


def _all_but_one(rest: int) -> Pattern:
    def pattern(rng: Random, count: int) -> list[Value]:
        exception = rng.choice((0, count - 1, rng.randrange(count)))
        return [(rest ^ (lane == exception),) for lane in range(count)]

    return pattern


FLAGS: Sequence[Pattern] = (*map(_share, (0, 0.1, 0.3, 0.5, 0.9, 1)), *map(_all_but_one, (0, 1)))
SPLITS: Sequence[Pattern] = (
    *map(_share, (0.2, 0.5, 0.5, 0.7, 0.9, 1)),
    *map(_all_but_one, (0, 1)),
)


def offset(rng: Random, size: int) -> int:
    """A shuffle's offset or a mask's position: mostly in range, at times far past it."""
    near = rng.randrange(size)
    if rng.random() < 0.6:
        return near
    return rng.choice((size, size + near, 64 + near, 256 + near, 2**31 + near, 2**32 - 1 - near))
