"""The op axis. An op writes itself at a place, and says what each lane must get."""

from dataclasses import dataclass, replace
from typing import Protocol

from ..handles import partition
from ..kernel import Kernel, Place


class Op(Protocol):
    @property
    def name(self) -> str: ...

    def write(self, kernel: Kernel, place: Place) -> None: ...


@dataclass(frozen=True)
class Twice:
    """An op and its twin in a row, with other data and no barrier between them."""

    op: Op

    @property
    def name(self) -> str:
        return f"{self.op.name}.twice"

    def write(self, kernel: Kernel, place: Place) -> None:
        self.op.write(kernel, place)
        self.op.write(kernel, place)


def join_name(*parts: str | bool) -> str:
    return ".".join(part for part in parts if isinstance(part, str) and part)


def whole_blocks(kernel: Kernel, place: Place) -> Place:
    """The place as a block-wide op sees it, with each block as one group."""
    columns = sorted(place.columns)
    return replace(place, groups=partition([columns], kernel.block_start))
