"""Masks: sets of positions as data."""

from ._errors import misuse
from ._native import _warp
from ._scalars import Deferred, Integer, i1, i32, plain, u64
from ._trace import Value, describe, emit

Offset = Integer | Deferred[Integer] | int


def to_position(offset: Offset) -> i32:
    given = plain(offset)
    if isinstance(given, int):
        return i32._constant(given)
    if not isinstance(given, Integer):
        raise misuse(f"a position or an offset is an integer, not {describe(given)}")
    return given if type(given) is i32 else i32(given)


class Mask(Value):
    """A set of positions as data, from `ballot` or `match`. It has `&`, `|`, `^` and `-`."""

    __slots__ = ()

    @classmethod
    def _make_type(cls) -> _warp.Type:
        return _warp.Type.mask()

    def count(self) -> i32:
        return natural(emit("warp.mask.count", (self,), i32))

    def first(self) -> i32:
        """The lowest position, or -1 if there is none."""
        return emit("warp.mask.first", (self,), i32)

    def test(self, position: Offset) -> i1:
        return emit("warp.mask.test", (self, to_position(position)), i1)

    def count_below(self, position: Offset) -> i32:
        return natural(emit("warp.mask.count_below", (self, to_position(position)), i32))

    def bits(self) -> u64:
        return emit("warp.mask.bits", (self,), u64)

    def _combine(self, name: str, other: "Mask") -> "Mask":
        return emit("warp.mask." + name, (self, Mask._accept(plain(other))), Mask)

    def __and__(self, other: "Mask") -> "Mask":
        return self._combine("and", other)

    def __or__(self, other: "Mask") -> "Mask":
        return self._combine("or", other)

    def __xor__(self, other: "Mask") -> "Mask":
        return self._combine("xor", other)

    def __sub__(self, other: "Mask") -> "Mask":
        return self._combine("and_not", other)


def natural(count: i32) -> i32:
    count._is_natural = True
    return count
