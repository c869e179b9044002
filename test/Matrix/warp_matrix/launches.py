"""The types of handles, and how a kernel starts."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class LaneSet:
    """A static set: its spelling, and its lanes at width 32 and at 64."""

    spelling: str
    at32: int
    at64: int

    def mask(self, width: int) -> int:
        return (self.at32 if width == 32 else self.at64) & ((1 << width) - 1)

    def __and__(self, other: "LaneSet") -> "LaneSet":
        spelling = f"and({self.spelling}, {other.spelling})"
        return LaneSet(spelling, self.at32 & other.at32, self.at64 & other.at64)

    def __invert__(self) -> "LaneSet":
        return LaneSet(f"not({self.spelling})", ~self.at32, ~self.at64)


def pinned_mask(bits: int) -> LaneSet:
    return LaneSet(f"0x{bits:X}", bits, bits)


ALL = LaneSet("all", -1, -1)
EVEN = LaneSet("even", 0x55555555, 0x5555555555555555)
ODD = LaneSet("odd", 0xAAAAAAAA, 0xAAAAAAAAAAAAAAAA)
LOW_HALF = LaneSet("low_half", 0xFFFF, 0xFFFFFFFF)
HIGH_HALF = LaneSet("high_half", 0xFFFF0000, 0xFFFFFFFF00000000)
LANE0 = LaneSet("lane0", 1, 1)
NOT_LANE0 = LaneSet("not_lane0", ~1, ~1)


@dataclass(frozen=True)
class HandleType:
    """A tile, a static set, or else `dyn`. `pin` is the kernel's only width, if it has one."""

    tile: int = 0
    lanes: LaneSet | None = None
    pin: int = 0

    @property
    def mlir(self) -> str:
        if self.tile:
            return f"!warp.tile<{self.tile}>"
        pin = f", {self.pin}" if self.pin else ""
        return f"!warp.lanes<{self.lanes.spelling if self.lanes else 'dyn'}{pin}>"

    @property
    def has_every_position(self) -> bool:
        return bool(self.tile) or self.lanes is ALL

    @property
    def widths(self) -> tuple[int, ...]:
        return (self.pin,) if self.pin else (32, 64)


@dataclass(frozen=True)
class Launch:
    entry: HandleType
    block: tuple[int, int, int]
    is_block_known: bool = True

    @property
    def name(self) -> str:
        entry = (
            f"tile{self.entry.tile}" if self.entry.tile else "all" if self.entry.lanes else "dyn"
        )
        shape = "x".join(map(str, self.block)).removesuffix("x1").removesuffix("x1")
        return f"{entry}{self.entry.pin or ''}.{'b' if self.is_block_known else 'unknown'}{shape}"

    @property
    def threads(self) -> int:
        return math.prod(self.block)

    @property
    def blocks(self) -> int:
        """Enough for eight warps of 64 lanes, one for each pattern of data."""
        return max(3, min(8, 512 // self.threads))
