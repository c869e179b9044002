"""Compares the integer ops with Python's integers."""

import operator
import random
import sys
from fractions import Fraction
from math import ceil, floor, trunc

from elementwise import Op, compare


def describe_ops(n):
    """The references of the ops on n bits, by the dialect and name of each."""

    def signed(x):
        return x - (x >> (n - 1) << n)

    def divide(rounding, view):
        def reference(a, b):
            overflows = view is signed and (signed(a), signed(b)) == (-(2 ** (n - 1)), -1)
            return None if b == 0 or overflows else rounding(Fraction(view(a), view(b)))

        return reference

    def remainder(a, b):
        return signed(a) - signed(b) * trunc(Fraction(signed(a), signed(b))) if b else None

    def power(a, b):
        if signed(b) >= 0:
            return pow(a, b, 2**n)
        return None if a == 0 else signed(a) ** (b % 2) if abs(signed(a)) == 1 else 0

    binary = {
        ("addi", "add"): operator.add,
        ("subi", "sub"): operator.sub,
        ("muli", "mul"): operator.mul,
        ("andi", "and"): operator.and_,
        ("ori", "or"): operator.or_,
        ("xori", "xor"): operator.xor,
        ("minui", "minu"): min,
        ("maxui", "maxu"): max,
        ("minsi", "mins"): lambda a, b: min(a, b, key=signed),
        ("maxsi", "maxs"): lambda a, b: max(a, b, key=signed),
        ("shli", "shl"): lambda a, b: a << b if b < n else None,
        ("shrui", "shru"): lambda a, b: a >> b if b < n else None,
        ("shrsi", "shrs"): lambda a, b: signed(a) >> b if b < n else None,
        ("divui", "divu"): divide(floor, int),
        ("divsi", "divs"): divide(trunc, signed),
        ("ceildivui", "ceildivu"): divide(ceil, int),
        ("ceildivsi", "ceildivs"): divide(ceil, signed),
        ("floordivsi", "floordivs"): divide(floor, signed),
        ("remui", "remu"): lambda a, b: a % b if b else None,
        ("remsi", "rems"): remainder,
    }
    predicates = {"eq": operator.eq, "ne": operator.ne}
    for name in ("lt", "le", "gt", "ge"):
        holds = getattr(operator, name)
        predicates["u" + name] = holds
        predicates["s" + name] = lambda a, b, holds=holds: holds(signed(a), signed(b))

    t = f"i{n}"
    to_index = f"%x = index.casts %a : {t} to index\n%y = index.castu %b : {t} to index\n"
    for (name, index_name), reference in binary.items():
        yield f"%r = arith.{name} %a, %b : {t}", n, reference
        if n == 64:
            code = f"%z = index.{index_name} %x, %y\n%r = arith.index_cast %z : index to {t}"
            yield to_index + code, n, reference
    for name, reference in predicates.items():
        yield f"%r = arith.cmpi {name}, %a, %b : {t}", 1, reference
        if n == 64:
            yield f"{to_index}%r = index.cmp {name}(%x, %y)", 1, reference
    yield f"%s, %r = arith.addui_extended %a, %b : {t}, i1", 1, lambda a, b: (a + b) >> n
    yield f"%s, %r = arith.mului_extended %a, %b : {t}", n, lambda a, b: a * b >> n
    yield f"%s, %r = arith.mulsi_extended %a, %b : {t}", n, lambda a, b: signed(a) * signed(b) >> n
    yield f"%r = math.ipowi %a, %b : {t}", n, power
    yield f"%r = math.absi %a : {t}", n, lambda a, b: abs(signed(a))
    yield f"%r = math.ctpop %a : {t}", n, lambda a, b: a.bit_count()
    yield f"%r = math.ctlz %a : {t}", n, lambda a, b: n - a.bit_length()
    yield f"%r = math.cttz %a : {t}", n, lambda a, b: (a & -a).bit_length() - 1 if a else n
    for other in (3, 40, 100):
        if other < n:
            yield f"%r = arith.trunci %a : {t} to i{other}", other, lambda a, b: a
        else:
            yield f"%r = arith.extui %a : {t} to i{other}", other, lambda a, b: a
            yield f"%r = arith.extsi %a : {t} to i{other}", other, lambda a, b: signed(a)


def check(n):
    generator = random.Random(n)
    edges = [0, 1, 2, n - 1, n, -1, -2, 2 ** (n - 1), 2 ** (n - 1) - 1]
    edges += [generator.getrandbits(n) for _ in range(3)]
    operands = [(a % 2**n, b % 2**n, 0) for a in edges for b in edges]
    ops = [Op(code, bits, lambda a, b, _, f=f: f(a, b)) for code, bits, f in describe_ops(n)]
    return compare(ops, n, f"arith.bitcast {{}} : i{n} to i{n}", operands)


if __name__ == "__main__":
    sys.exit("\n".join(line for n in (1, 7, 32, 64, 65, 128) for line in check(n)) or None)
