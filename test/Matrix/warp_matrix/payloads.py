"""The types that collectives carry. On the host a value is the bits of each of its scalars."""

import math
import struct
from dataclasses import dataclass
from functools import cached_property

Value = tuple[int, ...]


@dataclass(frozen=True)
class Scalar:
    """An integer, `index`, or a float whose bits only move."""

    name: str
    bits: int

    @property
    def mlir(self) -> str:
        return self.name

    @property
    def leaves(self) -> tuple["Scalar", ...]:
        return (self,)

    @cached_property
    def ones(self) -> int:
        return (1 << self.bits) - 1

    @cached_property
    def sign(self) -> int:
        return 1 << (self.bits - 1)

    @property
    def words(self) -> int:
        return -(-self.bits // 32)

    @property
    def is_integer(self) -> bool:
        return self.name.startswith("i")

    def signed(self, bits: int) -> int:
        return (bits ^ self.sign) - self.sign


@dataclass(frozen=True)
class Float(Scalar):
    """A float with arithmetic. One operation in double precision, rounded again, is exact."""

    precision: int
    format: str

    @cached_property
    def infinity(self) -> int:
        return self.sign - (1 << (self.precision - 1))

    @cached_property
    def quiet_bit(self) -> int:
        return 1 << (self.precision - 2)

    @cached_property
    def _codec(self) -> struct.Struct:
        return struct.Struct("<" + self.format)

    @cached_property
    def _dropped_bits(self) -> int:
        """bf16 is the upper half of f32."""
        return self._codec.size * 8 - self.bits

    def is_nan(self, bits: int) -> bool:
        return bits & ~self.sign > self.infinity

    def decode(self, bits: int) -> float:
        raw = (bits << self._dropped_bits).to_bytes(self._codec.size, "little")
        number: float = self._codec.unpack(raw)[0]
        return number

    def encode(self, number: float) -> int:
        """Rounds to nearest, ties to even."""
        if math.isnan(number):
            return self.infinity | self.quiet_bit
        try:
            bits = int.from_bytes(self._codec.pack(number), "little")
        except OverflowError:
            return self.infinity | (self.sign if number < 0 else 0)
        if dropped := self._dropped_bits:
            return (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped
        return bits

    def round(self, number: float) -> float:
        return self.decode(self.encode(number))


@dataclass(frozen=True)
class Vector:
    shape: tuple[int, ...]
    element: Scalar

    @cached_property
    def name(self) -> str:
        return "x".join([*map(str, self.shape), self.element.name])

    @property
    def mlir(self) -> str:
        return f"vector<{self.name}>"

    @property
    def leaves(self) -> tuple[Scalar, ...]:
        return (self.element,) * math.prod(self.shape)


@dataclass(frozen=True)
class Aggregate:
    """An LLVM struct or array."""

    name: str
    mlir: str
    members: tuple["Payload", ...]

    @property
    def leaves(self) -> tuple[Scalar, ...]:
        return leaves_of(self.members)


Payload = Scalar | Vector | Aggregate
Payloads = tuple[Payload, ...]


def leaves_of(types: Payloads) -> tuple[Scalar, ...]:
    return tuple(leaf for payload in types for leaf in payload.leaves)


def spell(types: Payloads) -> str:
    return ", ".join(payload.mlir for payload in types)


def struct_of(name: str, *members: Payload) -> Aggregate:
    return Aggregate(name, f"!llvm.struct<({spell(members)})>", members)


def array_of(name: str, count: int, member: Payload) -> Aggregate:
    return Aggregate(name, f"!llvm.array<{count} x {member.mlir}>", (member,) * count)


I1, I5, I8, I16, I24, I32, I48, I64, I77, I128 = (
    Scalar(f"i{bits}", bits) for bits in (1, 5, 8, 16, 24, 32, 48, 64, 77, 128)
)
INDEX = Scalar("index", 64)
F8E4, F8E5 = Scalar("f8E4M3FN", 8), Scalar("f8E5M2", 8)
F16, BF16 = Float("f16", 16, 11, "e"), Float("bf16", 16, 8, "f")
F32, F64 = Float("f32", 32, 24, "f"), Float("f64", 64, 53, "d")
NESTED = struct_of("nested_struct", I32, struct_of("", F16, I8), F64)

INTEGERS: Payloads = (I1, I5, I8, I16, I24, I32, I48, I64, I77, I128, INDEX)
FLOATS: Payloads = (F16, BF16, F32, F64)
INTEGER_VECTORS: Payloads = (
    Vector((5,), I1),
    Vector((3,), I8),
    Vector((2,), I32),
    Vector((2, 2), I16),
    Vector((2,), INDEX),
)
FLOAT_VECTORS: Payloads = (Vector((3,), F16), Vector((2,), F32))
MOVED_ONLY: Payloads = (
    F8E4,
    F8E5,
    Vector((5,), F8E4),
    NESTED,
    struct_of("straddling_struct", I1, I24, I48, BF16, I1),
    array_of("array_of_structs", 2, struct_of("", I8, Vector((2,), F16))),
    array_of("array_of_arrays", 2, array_of("", 3, I16)),
)
EVERY_TYPE = INTEGERS + FLOATS + INTEGER_VECTORS + FLOAT_VECTORS + MOVED_ONLY
