"""Vectors, arrays and structs: values with parts."""

import functools
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, dataclass_transform

from . import _scalars
from ._errors import misuse, whole_number
from ._native import _warp
from ._scalars import Arithmetic, Number, plain
from ._trace import Value, describe, emit, interned

MAX_PARTS = 4096
MAX_DEPTH = 32

SCALARS_BY_DTYPE: dict[str, type[Number]] = {
    "bool": _scalars.i1,
    "bfloat16": _scalars.bf16,
    "float8_e4m3fn": _scalars.f8e4m3fn,
    "float8_e5m2": _scalars.f8e5m2,
    **{f"int{bits}": getattr(_scalars, f"i{bits}") for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": getattr(_scalars, f"u{bits}") for bits in (8, 16, 32, 64)},
    **{f"float{bits}": getattr(_scalars, f"f{bits}") for bits in (16, 32, 64)},
}


def dtype_name(scalar: type[Number]) -> str:
    """NumPy has no integers of 128 bits, so they are 16 raw bytes."""
    scalar = _scalars.i64 if scalar is _scalars.index else scalar
    return next((name for name, each in SCALARS_BY_DTYPE.items() if each is scalar), "V16")


def _position(number: int) -> _warp.Attribute:
    return _warp.Attribute.i64_array([number])


class _Sequence(Value):
    __slots__ = ()
    _element: ClassVar[type[Any]]
    _size: ClassVar[int]

    def _locate(self, position: int) -> int:
        position = plain(position)
        if not isinstance(position, int) or not -self._size <= position < self._size:
            raise misuse(
                f"a position in {describe(self)} is a Python integer from 0 to {self._size - 1}, "
                f"not {describe(position)}"
            )
        return position % self._size

    @classmethod
    def _accept_all(cls, elements: Sequence[object]) -> list[Any]:
        cls._type()
        if len(elements) != cls._size:
            raise misuse(f"{cls.__name__} has {cls._size} elements, not {len(elements)}")
        return [cls._element._accept(each) for each in elements]

    def __getitem__(self, position: int) -> Any:
        raise NotImplementedError

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Any]:
        return iter([self[position] for position in range(self._size)])

    def replace(self, position: int, element: object) -> Self:
        """A copy that has another element at `position`."""
        elements = list(self)
        elements[self._locate(position)] = element
        return type(self)(*elements)


class Vector(Arithmetic, _Sequence, Number):
    """Scalars on which operators work one by one. `vector` makes the types."""

    __slots__ = ()

    def __new__(cls, *elements: object) -> Self:
        """Takes each element, or one for all, or a vector to convert."""
        if len(elements) == 1:
            return Number.__new__(cls, elements[0])  # type: ignore[arg-type]
        return emit("vector.from_elements", cls._accept_all(elements), cls)

    @classmethod
    def _make_type(cls) -> _warp.Type:
        if cls is Vector:
            return super()._make_type()
        return _warp.Type.vector(cls._element._type(), cls._size)

    @classmethod
    def _scalar(cls) -> type[Number]:
        return cls._element

    @classmethod
    def _with_scalar(cls, scalar: type[Number]) -> "type[Vector]":
        return vector(scalar, cls._size)

    @classmethod
    def _constant(cls, number: object) -> Self:
        return emit("vector.broadcast", (cls._element._constant(number),), cls)

    @classmethod
    def _convert(cls, value: Number) -> Self:
        if isinstance(value, Vector):
            return super()._convert(value)
        return emit("vector.broadcast", (cls._element._convert(value),), cls)

    def __getitem__(self, position: int) -> Any:
        attributes = {"static_position": _position(self._locate(position))}
        return emit("vector.extract", (self,), self._element, attributes)


def _assemble(cls: type[Any], parts: Sequence[Value]) -> Any:
    whole = emit("llvm.mlir.poison", (), cls)
    for number, part in enumerate(parts):
        whole = emit("llvm.insertvalue", (whole, part), cls, {"position": _position(number)})
    return whole


def _extract(whole: Value, number: int, cls: type[Any]) -> Any:
    return emit("llvm.extractvalue", (whole,), cls, {"position": _position(number)})


class Array(_Sequence):
    """A fixed number of values of one type. `array` makes the types."""

    __slots__ = ()

    def __new__(cls, *elements: object) -> Self:
        return _assemble(cls, cls._accept_all(elements))  # type: ignore[no-any-return]

    @classmethod
    def _make_type(cls) -> _warp.Type:
        if cls is Array:
            return super()._make_type()
        return _warp.Type.array(cls._element._type(), cls._size)

    def __getitem__(self, position: int) -> Any:
        return _extract(self, self._locate(position), self._element)


class Field(NamedTuple):
    name: str
    type: type[Any]
    offset: int


@dataclass_transform(frozen_default=True, eq_default=False)
class Struct(Value):
    """Named fields that move as one. Subclass it with annotations, as for a dataclass."""

    __slots__ = ()
    _fields: ClassVar[tuple[Field, ...]] = ()
    _bytes: ClassVar[int] = 0

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "_fields" not in vars(cls):
            frame = sys._getframe(1)
            names = {**frame.f_globals, **frame.f_locals}
            _lay_out(cls, {k: resolve(v, names) for k, v in cls.__annotations__.items()})
        for number, field in enumerate(cls._fields):
            if not field.name.startswith("_") and not hasattr(Struct, field.name):
                setattr(cls, field.name, property(functools.partial(Struct._get, number=number)))

    def __new__(cls, /, *values: object, **named: object) -> Self:
        names = [field.name for field in cls._fields]
        cls._type()
        if len(values) > len(names) or set(named) != set(names[len(values) :]):
            raise misuse(f"{cls.__name__} takes one value for each of {', '.join(names)}")
        given = [*values, *(named[name] for name in names[len(values) :])]
        parts = [field.type._accept(each) for field, each in zip(cls._fields, given, strict=True)]
        return _assemble(cls, parts)  # type: ignore[no-any-return]

    @classmethod
    def _make_type(cls) -> _warp.Type:
        if not cls._fields:
            return super()._make_type()
        return _warp.Type.struct([field.type._type() for field in cls._fields])

    def _get(self, number: int) -> Any:
        return _extract(self, number, self._fields[number].type)

    def __getitem__(self, name: str) -> Any:
        """Reads a field, as an attribute does."""
        for number, field in enumerate(self._fields):
            if isinstance(name, str) and field.name == name:
                return self._get(number)
        raise misuse(f"{describe(self)} has no field {name!r}")

    def replace(self, /, **fields: object) -> Self:
        """A copy in which these fields differ."""
        kept = {each.name: self[each.name] for each in self._fields if each.name not in fields}
        return type(self)(**kept, **fields)

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name not in Value.__slots__:
                raise misuse(f"a struct cannot change; make another with '.replace({name}=...)'")
            super().__setattr__(name, value)

    @classmethod
    def numpy_dtype(cls) -> Any:
        """The structured dtype of the arrays that hold this struct."""
        return to_dtype(cls)


def size_of(cls: type[Any]) -> int:
    if issubclass(cls, Struct):
        return cls._bytes
    if issubclass(cls, _Sequence):
        return size_of(cls._element) * cls._size
    return 1 << max(0, (int(cls._bits) - 1).bit_length() - 3)


def alignment_of(cls: type[Any]) -> int:
    """As in C and NumPy, where a vector is an array."""
    if issubclass(cls, Struct):
        return max(alignment_of(field.type) for field in cls._fields)
    return alignment_of(cls._element) if issubclass(cls, _Sequence) else size_of(cls)


def _depth(cls: type[Any]) -> int:
    if issubclass(cls, Struct):
        return 1 + max(_depth(field.type) for field in cls._fields)
    return 1 + _depth(cls._element) if issubclass(cls, Array) else 0


def _as_part(given: object) -> type[Any]:
    cls = element_type(given)
    if getattr(cls, "_scalar", lambda: None)() is _scalars.index:
        raise misuse("a struct or an array cannot hold an index; use i64")
    if size_of(cls) > MAX_PARTS or _depth(cls) >= MAX_DEPTH:
        raise misuse(f"a payload has at most {MAX_PARTS} bytes and {MAX_DEPTH} levels")
    return cls


def _lay_out(cls: type[Struct], annotations: dict[str, object]) -> None:
    fields, end = list(cls._fields), cls._bytes
    for name, annotation in annotations.items():
        part = _as_part(annotation)
        end += -end % alignment_of(part)
        fields.append(Field(name, part, end))
        end += size_of(part)
    if not fields:
        raise misuse(f"the struct {cls.__name__} has no annotated field")
    cls._fields = tuple(fields)
    cls._bytes = end + -end % alignment_of(cls)


def resolve(annotation: object, names: dict[str, Any]) -> object:
    """Evaluates a postponed annotation. In `Annotated[A, B]`, a type B takes the place of A."""
    if isinstance(annotation, str):
        annotation = eval(annotation, names)
    for extra in getattr(annotation, "__metadata__", ()):
        if isinstance(extra, type) and issubclass(extra, Value):
            return extra
    return annotation.__origin__ if hasattr(annotation, "__metadata__") else annotation  # type: ignore[attr-defined]


def element_type(given: object) -> type[Any]:
    """The type of data that a class or a NumPy dtype names."""
    if isinstance(given, type) and issubclass(given, Number | Array | Struct):
        given._type()
        return given
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(given, type) and issubclass(given, numpy.generic):
        given = numpy.dtype(given)
    if numpy and isinstance(given, numpy.dtype):
        return _from_dtype(given)
    raise misuse(f"expected a type like mw.f32, or a NumPy dtype, but got {describe(given)}")


@interned
def _from_dtype(dtype: Any) -> type[Any]:
    if dtype.names:
        fields = [Field(name, _as_part(dtype[name]), dtype.fields[name][1]) for name in dtype.names]
        return struct_of(tuple(fields), dtype.itemsize)
    if dtype.subdtype:
        return functools.reduce(array, reversed(dtype.shape), _from_dtype(dtype.base))
    if dtype.name not in SCALARS_BY_DTYPE or not dtype.isnative:
        raise misuse(f"no kernel type matches the dtype {dtype}")
    return SCALARS_BY_DTYPE[dtype.name]


def to_dtype(cls: type[Any]) -> Any:
    import numpy

    if issubclass(cls, Struct):
        names, types, offsets = zip(*cls._fields, strict=True)
        formats = [to_dtype(each) for each in types]
        spec: Any = {"names": names, "formats": formats, "offsets": offsets, "itemsize": cls._bytes}
        return numpy.dtype(spec)
    if issubclass(cls, _Sequence):
        inner = to_dtype(cls._element)
        return numpy.dtype((inner.base, (cls._size, *inner.shape)))
    # NumPy knows the small floats only once ml_dtypes is imported; until then they are bits.
    name = dtype_name(cls)
    return numpy.dtype(name if name in numpy.sctypeDict or name == "V16" else f"u{size_of(cls)}")


@interned
def struct_of(fields: tuple[Field, ...], size: int) -> type[Struct]:
    name = "struct(" + ", ".join(f"{each.name}: {each.type.__name__}" for each in fields) + ")"
    return type(name, (Struct,), {"__slots__": (), "_fields": fields, "_bytes": size})


@interned
def _sequence_of(family: type[Any], element: type[Any], size: int) -> type[Any]:
    members = {"__slots__": (), "_element": element, "_size": size}
    if family is Vector:
        members |= {"_kind": element._kind, "_bits": element._bits}
    return type(f"{family.__name__.lower()}({element.__name__}, {size})", (family,), members)


def vector(element: type[Number], size: int) -> type[Vector]:
    """The type of a vector of `size` scalars."""
    scalar = element_type(element)
    if not issubclass(scalar, Number) or issubclass(scalar, Vector):
        raise misuse(f"a vector holds scalars, not {scalar.__name__}")
    return _sequence_of(Vector, scalar, whole_number("the size", size, 1, MAX_PARTS))


def array(element: object, size: int) -> type[Array]:
    """The type of an array of `size` values."""
    return _sequence_of(Array, _as_part(element), whole_number("the size", size, 1, MAX_PARTS))


def struct(dtype: object) -> type[Struct]:
    """The struct type of a structured NumPy dtype, with that dtype's layout."""
    cls = element_type(dtype)
    if not issubclass(cls, Struct):
        raise misuse(f"{dtype} is not a structured dtype")
    return cls
