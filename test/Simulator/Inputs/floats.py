"""Compares the float ops with rational arithmetic that is rounded once."""

import math
import operator
import random
import sys
from dataclasses import dataclass
from fractions import Fraction

from elementwise import Op, compare


@dataclass
class Format:
    name: str
    exponent_bits: int
    fraction_bits: int

    def __post_init__(self):
        self.bits = 1 + self.exponent_bits + self.fraction_bits
        self.sign = 1 << (self.bits - 1)
        self.infinity = self.sign - (1 << self.fraction_bits)
        self.least_exponent = 2 - 2 ** (self.exponent_bits - 1) - self.fraction_bits

    def decode(self, bits):
        magnitude = bits & ~self.sign
        if magnitude >= self.infinity:
            value = math.inf if magnitude == self.infinity else math.nan
        else:
            shift = max((magnitude >> self.fraction_bits) - 1, 0)
            steps = magnitude - (shift << self.fraction_bits)
            value = math.ldexp(steps, self.least_exponent + shift)
        return -value if bits & self.sign else value

    def encode(self, value, rounding=round):
        """Python's round() takes ties to even."""
        if isinstance(value, float) and math.isnan(value):
            return self.infinity | 1 << (self.fraction_bits - 1)
        sign = self.sign if value < 0 or (value == 0 and math.copysign(1, value) < 0) else 0
        if abs(value) == math.inf:
            return sign | self.infinity
        steps = abs(Fraction(value)) / Fraction(2) ** self.least_exponent
        shift = max(int(steps).bit_length() - 1 - self.fraction_bits, 0)
        largest = self.infinity - (rounding is not round)
        return sign | min((shift << self.fraction_bits) + rounding(steps / 2**shift), largest)


FORMATS = [Format("f16", 5, 10), Format("bf16", 8, 7), Format("f32", 8, 23), Format("f64", 11, 52)]
BYTE = Format("f8E5M2", 5, 2)


def exactly(fn):
    """Only infinities, NaN and the sign of zero are left to the host's floats."""

    def reference(*operands):
        if all(map(math.isfinite, operands)) and (exact := fn(*map(Fraction, operands))):
            return exact
        return fn(*operands)

    return reference


def divide(a, b):
    return exactly(operator.truediv)(a, b) if b else a * math.copysign(math.inf, b)


def fma(a, b, c):
    if math.isfinite(a) and math.isfinite(b) and not math.isfinite(c):
        return c
    return exactly(lambda a, b, c: a * b + c)(a, b, c)


def extreme(pick, skips_nan):
    def reference(a, b):
        numbers = [x for x in (a, b) if not math.isnan(x)]
        if len(numbers) < (1 if skips_nan else 2):
            return math.nan
        return pick(numbers, key=lambda x: (x, math.copysign(1, x)))

    return reference


def whole(fn):
    return lambda a: math.copysign(fn(Fraction(a)), a) if math.isfinite(a) else a


EXACT = {
    "arith.addf %a, %b": exactly(operator.add),
    "arith.subf %a, %b": exactly(operator.sub),
    "arith.mulf %a, %b": exactly(operator.mul),
    "arith.divf %a, %b": divide,
    "arith.remf %a, %b": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
    "math.fma %a, %b, %c": fma,
    "arith.minnumf %a, %b": extreme(min, True),
    "arith.maxnumf %a, %b": extreme(max, True),
    "arith.minimumf %a, %b": extreme(min, False),
    "arith.maximumf %a, %b": extreme(max, False),
    "math.sqrt %a": lambda a: math.nan if a < 0 else math.sqrt(a),
    "math.floor %a": whole(math.floor),
    "math.ceil %a": whole(math.ceil),
    "math.trunc %a": whole(math.trunc),
    "math.roundeven %a": whole(round),
    "math.round %a": whole(lambda a: math.floor(abs(a) + Fraction(1, 2))),
    "math.clampf %a to [%b, %c]": lambda a, b, c: (
        sorted([a, b, c])[1] if b < c and a == a != 0 else None
    ),
}
FUNCTIONS = """acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1
log log10 log1p log2 sin sinh tan tanh"""
LIBRARY = {f"math.{name} %a": getattr(math, name) for name in FUNCTIONS.split()} | {
    "math.atan2 %a, %b": math.atan2,
    "math.powf %a, %b": math.pow,
    "math.rsqrt %a": lambda a: 1 / math.sqrt(a),
}


def on_values(f, code, bits, fn):
    """An op whose reference takes the values of the operands that `code` names."""
    arity = max(i + 1 for i, name in enumerate("abc") if f"%{name}" in code)

    def reference(*operands):
        try:
            return fn(*map(f.decode, operands[:arity]))
        except (ValueError, OverflowError, ZeroDivisionError):
            return None

    return Op(code, bits, reference)


def rounded(f, code, to, fn, rounding=round):
    def reference(*values):
        result = fn(*values)
        return None if result is None else to.encode(result, rounding)

    code = f"{code}\n%r = arith.bitcast %x : {to.name} to i{to.bits}"
    return on_values(f, code, to.bits, reference)


def describe_arithmetic(f):
    for code, fn in EXACT.items():
        yield rounded(f, f"%x = {code} : {f.name}", f, fn)
    library = {f"%x = {code} : {f.name}": fn for code, fn in LIBRARY.items()}
    library[f"%s, %x = math.sincos %a : {f.name}"] = math.cos
    cube = f"%n = arith.constant -3 : i32\n%x = math.fpowi %a, %n : {f.name}, i32"
    library[cube] = lambda a: a**-3
    for code, fn in library.items():
        op = rounded(f, code, f, fn)
        op.is_close = lambda got, expected: abs(got - expected) <= 1
        yield op
    for code, fn in {
        "arith.negf %a": lambda a, b, _: a ^ f.sign,
        "math.absf %a": lambda a, b, _: a & ~f.sign,
        "math.copysign %a, %b": lambda a, b, _: a & ~f.sign | b & f.sign,
    }.items():
        yield Op(
            f"%x = {code} : {f.name}\n%r = arith.bitcast %x : {f.name} to i{f.bits}", f.bits, fn
        )


def describe_tests(f):
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        for prefix in "ou":

            def holds(a, b, name=name, prefix=prefix):
                return prefix == "u" if a != a or b != b else getattr(operator, name)(a, b)

            yield on_values(f, f"%r = arith.cmpf {prefix}{name}, %a, %b : {f.name}", 1, holds)
    for name in ("isnan", "isinf", "isfinite"):
        yield on_values(f, f"%r = math.{name} %a : {f.name}", 1, getattr(math, name))
    least = f.decode(1 << f.fraction_bits)
    yield on_values(f, f"%r = math.isnormal %a : {f.name}", 1, lambda a: least <= abs(a) < math.inf)


def describe_conversions(f):
    for to in [*FORMATS, BYTE]:
        types = f": {f.name} to {to.name}"
        if to.bits > f.bits:
            yield rounded(f, f"%x = arith.extf %a {types}", to, float)
        elif to.bits < f.bits:
            yield rounded(f, f"%x = arith.truncf %a {types}", to, float)
            yield rounded(f, f"%x = arith.truncf %a toward_zero {types}", to, float, math.floor)
    for n in (8, 64, 128):
        for op, least in (("fptosi", -(2 ** (n - 1))), ("fptoui", 0)):

            def truncate(a, least=least, n=n):
                return int(a) if least <= int(a) < least + 2**n else None

            yield on_values(f, f"%r = arith.{op} %a : {f.name} to i{n}", n, truncate)
    for to in FORMATS:
        code = f"%a_bits : i{f.bits} to {to.name}\n%r = arith.bitcast %x : {to.name} to i{to.bits}"
        yield Op(f"%x = arith.uitofp {code}", to.bits, lambda a, *_, to=to: to.encode(a))
        yield Op(
            f"%x = arith.sitofp {code}",
            to.bits,
            lambda a, *_, to=to: to.encode(a - 2 * (a & f.sign)),
        )


def check(f):
    generator = random.Random(f.name)
    edges = [f.encode(x) for x in (0.0, -0.0, 1.0, -2.5, 0.1, 3.5, math.inf, -math.inf, math.nan)]
    edges += [1, f.infinity - 1, f.encode(1.0) + 1]
    operands = [(a, b, generator.choice(edges)) for a in edges for b in edges]
    for _ in range(56):
        operands.append(tuple(generator.getrandbits(f.bits) for _ in range(3)))
        # Adding the negated product leaves just what a fused multiply-add keeps.
        a, b = (f.encode(generator.uniform(-4, 4)) for _ in range(2))
        operands.append((a, b, f.encode(-f.decode(a) * f.decode(b))))
    ops = [*describe_tests(f), *describe_conversions(f)]
    if f is not BYTE:
        ops += describe_arithmetic(f)
    return compare(ops, f.bits, f"arith.bitcast {{}} : i{f.bits} to {f.name}", operands)


if __name__ == "__main__":
    sys.exit("\n".join(line for f in [*FORMATS, BYTE] for line in check(f)) or None)
