"""The built-in kinds and the combiner regions, each as MLIR and as a host function."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from . import data, payloads, reference
from .expectation import Slack
from .payloads import F32, I16, I32, I64, Float, Payload, Payloads, Value

INTEGER_KINDS = ("add", "mul", "and", "or", "xor", "minui", "minsi", "maxui", "maxsi")
FLOAT_KINDS = ("add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf")


@dataclass(frozen=True, eq=False)
class Combiner:
    name: str
    types: Payloads
    combine: reference.Combine
    # For the fixed tree of a reduction.
    patterns: Sequence[data.Pattern]
    # For any bracketing. Empty if the combiner is not associative.
    associative_patterns: Sequence[data.Pattern]
    # How much two bracketings may differ, given a group's values and initial values.
    slack: Callable[[list[Value], list[Value]], Slack] = lambda values, inits: Slack()
    region: str = ""
    identity: Value = ()

    @property
    def type_name(self) -> str:
        return "+".join(payload.name for payload in self.types)


def _rounding_slack(kind: str, real: Float, values: list[Value], inits: list[Value]) -> Slack:
    """The classic bound on either side, and none where every bracketing is exact."""

    def magnitudes(rows: list[Value], leaf: int) -> list[float]:
        return [x for row in rows if math.isfinite(x := abs(real.decode(row[leaf])))]

    error = math.expm1(2 * len(values) * 2.0**-real.precision)
    slack = Slack()
    for leaf in range(len(values[0])):
        numbers, starts = magnitudes(values, leaf), magnitudes(inits, leaf)
        if kind == "mul":
            if any(math.frexp(x)[0] not in (0, 0.5) for x in numbers + starts):
                return Slack(relative=error)
        else:
            total = sum(numbers) + max(starts, default=0)
            if total > 2**real.precision or not all(x.is_integer() for x in numbers + starts):
                slack = Slack(absolute=max(slack.absolute, error * total))
    return slack


def built_in(kind: str, payload: Payload) -> Combiner:
    leaf, types = payload.leaves[0], (payload,)
    if isinstance(leaf, Float):
        scalar = reference.combine_floats(kind, leaf)
    else:
        scalar = reference.combine_integers(kind, leaf)
    rounding = {"add": data.ADDENDS, "mul": data.FACTORS}

    def slack(values: list[Value], inits: list[Value]) -> Slack:
        if isinstance(leaf, Float) and kind in rounding:
            return _rounding_slack(kind, leaf, values, inits)
        return Slack()

    return Combiner(
        kind,
        types,
        lambda a, b: tuple(map(scalar, a, b)),
        data.values(types),
        data.values(types, rounding.get(kind, data.ANY_FLOATS)),
        slack,
        identity=(reference.identity(kind, leaf),) * len(payload.leaves),
    )


_ARGMAX = Combiner(
    "argmax",
    (F32, I32),
    lambda a, b: b if F32.decode(b[0]) > F32.decode(a[0]) else a,
    data.values((F32, I32)),
    data.values((F32, I32), data.NUMBERS),
    region="""\
^bb0(%a: f32, %a_at: i32, %b: f32, %b_at: i32):
  %later = arith.cmpf ogt, %b, %a : f32
  %best = arith.select %later, %b, %a : f32
  %best_at = arith.select %later, %b_at, %a_at : i32
  warp.yield %best, %best_at : f32, i32""",
)


def _welford(a: Value, b: Value) -> Value:
    (a_count, a_mean, a_m2), (b_count, b_mean, b_m2) = map(F32.decode, a), map(F32.decode, b)
    r = F32.round
    count, delta = r(a_count + b_count), r(b_mean - a_mean)
    shift = r(delta * r(b_count / count))
    m2 = r(a_m2 + b_m2) + r(r(delta * shift) * a_count)
    return F32.encode(count), F32.encode(a_mean + shift), F32.encode(m2)


def _samples(rng: Random, count: int) -> list[Value]:
    return [(F32.encode(1), F32.encode(rng.uniform(-4, 4)), 0) for _ in range(count)]


_WELFORD = Combiner(
    "welford",
    (F32, F32, F32),
    _welford,
    [_samples],
    [_samples],
    lambda values, inits: Slack(absolute=1e-4, relative=1e-4),
    region="""\
^bb0(%a_count: f32, %a_mean: f32, %a_m2: f32, %b_count: f32, %b_mean: f32, %b_m2: f32):
  %count = arith.addf %a_count, %b_count : f32
  %delta = arith.subf %b_mean, %a_mean : f32
  %share = arith.divf %b_count, %count : f32
  %shift = arith.mulf %delta, %share : f32
  %mean = arith.addf %a_mean, %shift : f32
  %apart = arith.addf %a_m2, %b_m2 : f32
  %square = arith.mulf %delta, %shift : f32
  %between = arith.mulf %square, %a_count : f32
  %m2 = arith.addf %apart, %between : f32
  warp.yield %count, %mean, %m2 : f32, f32, f32""",
)


def _multiply_matrices(a: Value, b: Value) -> Value:
    return tuple((a[i] * b[j] + a[i + 1] * b[j + 2]) & I32.ones for i in (0, 2) for j in (0, 1))


def _invertible_matrices(rng: Random, count: int) -> list[Value]:
    """Their product never wraps to zero."""
    matrices = data.noise((I32,) * 4)[0](rng, count)
    return [(a | 1, b & ~1, c, d | 1) for a, b, c, d in matrices]


_MATRIX = Combiner(
    "matrix",
    (payloads.Vector((4,), I32),),
    _multiply_matrices,
    [_invertible_matrices],
    [_invertible_matrices],
    region="""\
^bb0(%a: vector<4xi32>, %b: vector<4xi32>):
  %a_left = vector.shuffle %a, %a [0, 0, 2, 2] : vector<4xi32>, vector<4xi32>
  %a_right = vector.shuffle %a, %a [1, 1, 3, 3] : vector<4xi32>, vector<4xi32>
  %b_top = vector.shuffle %b, %b [0, 1, 0, 1] : vector<4xi32>, vector<4xi32>
  %b_bottom = vector.shuffle %b, %b [2, 3, 2, 3] : vector<4xi32>, vector<4xi32>
  %first = arith.muli %a_left, %b_top : vector<4xi32>
  %second = arith.muli %a_right, %b_bottom : vector<4xi32>
  %product = arith.addi %first, %second : vector<4xi32>
  warp.yield %product : vector<4xi32>""",
)


def _affine_maps(rng: Random, count: int) -> list[Value]:
    return [(scale | 1, shift) for scale, shift in data.noise((I16, I16))[0](rng, count)]


_AFFINE = Combiner(
    "affine",
    (payloads.struct_of("pair", I16, I16),),
    lambda a, b: (a[0] * b[0] & I16.ones, (a[1] * b[0] + b[1]) & I16.ones),
    [_affine_maps],
    [_affine_maps],
    region="""\
^bb0(%a: !llvm.struct<(i16, i16)>, %b: !llvm.struct<(i16, i16)>):
  %a_scale = llvm.extractvalue %a[0] : !llvm.struct<(i16, i16)>
  %a_shift = llvm.extractvalue %a[1] : !llvm.struct<(i16, i16)>
  %b_scale = llvm.extractvalue %b[0] : !llvm.struct<(i16, i16)>
  %b_shift = llvm.extractvalue %b[1] : !llvm.struct<(i16, i16)>
  %scale = arith.muli %a_scale, %b_scale : i16
  %scaled = arith.muli %a_shift, %b_scale : i16
  %shift = arith.addi %scaled, %b_shift : i16
  %half = llvm.insertvalue %scale, %a[0] : !llvm.struct<(i16, i16)>
  %both = llvm.insertvalue %shift, %half[1] : !llvm.struct<(i16, i16)>
  warp.yield %both : !llvm.struct<(i16, i16)>""",
)

# Lanes take different branches inside this combiner.
_LAST_NEGATIVE = Combiner(
    "last_negative",
    (I64,),
    lambda a, b: b if b[0] & I64.sign else a,
    data.noise((I64,)),
    data.noise((I64,)),
    region="""\
^bb0(%a: i64, %b: i64):
  %zero = arith.constant 0 : i64
  %is_negative = arith.cmpi slt, %b, %zero : i64
  %last = scf.if %is_negative -> i64 {
    scf.yield %b : i64
  } else {
    scf.yield %a : i64
  }
  warp.yield %last : i64""",
)

# Its result differs for every shape of tree, and it faults if it is fed a made-up zero.
_TREE_HASH = Combiner(
    "tree_hash",
    (I32,),
    lambda a, b: ((a[0] * 40503 + b[0] + a[0] // b[0]) & I32.ones | 1,),
    [lambda rng, count: [(bits,) for bits in data.odd_numbers(rng, I32, count)]],
    [],
    region="""\
^bb0(%a: i32, %b: i32):
  %factor = arith.constant 40503 : i32
  %one = arith.constant 1 : i32
  %scaled = arith.muli %a, %factor : i32
  %quotient = arith.divui %a, %b : i32
  %sum = arith.addi %scaled, %b : i32
  %mixed = arith.addi %sum, %quotient : i32
  %hash = arith.ori %mixed, %one : i32
  warp.yield %hash : i32""",
)

COMBINERS = (
    *(built_in(k, t) for k in INTEGER_KINDS for t in payloads.INTEGERS + payloads.INTEGER_VECTORS),
    *(built_in(k, t) for k in FLOAT_KINDS for t in payloads.FLOATS + payloads.FLOAT_VECTORS),
    *(_ARGMAX, _WELFORD, _MATRIX, _AFFINE, _LAST_NEGATIVE, _TREE_HASH),
)
