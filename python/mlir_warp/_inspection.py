"""Reading the ops of a module."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ._errors import Location, to_locations
from ._native import _warp


class _Node:
    """Two of these are equal if they stand for the same part of the IR."""

    _raw: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._raw.id == other._raw.id

    def __hash__(self) -> int:
        return hash(self._raw.id)


class SSAValue(_Node):
    """An operand, a result or an argument of a block."""

    def __init__(self, raw: _warp.Value) -> None:
        self._raw: _warp.Value = raw

    @property
    def type(self) -> str:
        return str(self._raw.type())

    @property
    def definition(self) -> "Operation | None":
        """The op whose result it is; None for an argument."""
        op = self._raw.definition()
        return Operation(op) if op else None

    def __repr__(self) -> str:
        return f"<value of type {self.type}>"


class Block(NamedTuple):
    arguments: list[SSAValue]
    operations: "list[Operation]"


class Operation(_Node):
    """An op, to read. It keeps its module alive."""

    def __init__(self, raw: _warp.Operation) -> None:
        self._raw: _warp.Operation = raw

    @property
    def name(self) -> str:
        return self._raw.name()

    @property
    def operands(self) -> list[SSAValue]:
        return list(map(SSAValue, self._raw.operands()))

    @property
    def results(self) -> list[SSAValue]:
        return list(map(SSAValue, self._raw.results()))

    @property
    def attributes(self) -> dict[str, str]:
        """Each as the IR spells it."""
        return {name: str(value) for name, value in self._raw.attributes().items()}

    @property
    def regions(self) -> list[list[Block]]:
        return [
            [
                Block(
                    list(map(SSAValue, block.arguments())), list(map(Operation, block.operations()))
                )
                for block in region
            ]
            for region in self._raw.regions()
        ]

    @property
    def parent(self) -> "Operation | None":
        op = self._raw.parent()
        return Operation(op) if op else None

    @property
    def location(self) -> Location | None:
        return next(iter(to_locations(self._raw.stack())), None)

    def walk(self) -> "Iterator[Operation]":
        """This op and all inside it, in the order of the text."""
        waiting = [self._raw]
        while waiting:
            op = waiting.pop()
            yield Operation(op)
            blocks = [block for region in op.regions() for block in region]
            waiting += reversed([inner for block in blocks for inner in block.operations()])

    def __str__(self) -> str:
        return self._raw.text(False, False)

    def __repr__(self) -> str:
        return f"<op {self.name}>"
