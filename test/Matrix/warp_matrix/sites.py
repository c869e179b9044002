"""The handle axis: every site at which the matrix puts an op."""

from .handles import (
    Ahead,
    Ascribe,
    Below,
    BlockLoop,
    Branch,
    By,
    Call,
    Else,
    Erase,
    Group,
    If,
    Loop,
    Mask,
    Regroup,
    Site,
    Tile,
)
from .launches import (
    ALL,
    EVEN,
    HIGH_HALF,
    LANE0,
    LOW_HALF,
    NOT_LANE0,
    ODD,
    HandleType,
    Launch,
    pinned_mask,
)


def _all(x: int, y: int = 1, z: int = 1, pin: int = 0) -> Launch:
    return Launch(HandleType(lanes=ALL, pin=pin), (x, y, z))


def _dyn(x: int, y: int = 1, z: int = 1, known: bool = True) -> Launch:
    return Launch(HandleType(), (x, y, z), known)


_FULL, _PINNED32, _PINNED64 = _all(128), _all(128, pin=32), _all(128, pin=64)
_PARTIAL, _UNKNOWN = _dyn(109), _dyn(7, 11, known=False)

WHOLE = Site(_FULL)
TILES = {size: Site(_FULL, Tile(size)) for size in (1, 2, 4, 8, 16, 32)}
SUBSET = Site(_FULL, By(ODD))
DYN_HALF = Site(_FULL, If())
GROUPS = Site(_FULL, Group())
BRANCHING_TILES = Site(_FULL, Tile(16), Branch())
PARTIAL_WARP = Site(_PARTIAL)

# One site of each sort that instruction selection is likely to tell apart.
MAIN_SITES = (WHOLE, TILES[8], BRANCHING_TILES, SUBSET, DYN_HALF, GROUPS, PARTIAL_WARP)

SITES = (
    WHOLE,
    Site(_all(8, 4, 4)),
    Site(_FULL, Loop()),
    Site(_FULL, Call()),
    Site(_FULL, Below("thread")),
    Site(_FULL, Below("run"), Tile(8)),
    Site(_FULL, Below("stride")),
    *TILES.values(),
    Site(_FULL, Tile(4), Branch()),
    BRANCHING_TILES,
    Site(_FULL, Tile(32), Branch()),
    Site(_FULL, Tile(16), Branch(), Tile(2)),
    Site(_FULL, Tile(8), Loop()),
    Site(_FULL, Tile(8), Branch(), Call()),
    Site(_FULL, By(HIGH_HALF), Tile(4)),
    Site(_FULL, By(LOW_HALF), Tile(16)),
    Site(Launch(HandleType(tile=8), (104, 1, 1))),
    Site(Launch(HandleType(tile=32), (96, 1, 1))),
    # Static subsets.
    SUBSET,
    *(Site(_FULL, By(lanes)) for lanes in (EVEN, LOW_HALF, LANE0, NOT_LANE0)),
    Site(_FULL, Regroup()),
    Site(_FULL, By(EVEN), By(HIGH_HALF), Call()),
    Site(_PINNED32, By(pinned_mask(0x0000FF00))),
    Site(_PINNED32, By(pinned_mask(0x00FFFF00))),
    Site(_PINNED32, By(pinned_mask(0x9C0071A6))),
    Site(_PINNED32, By(pinned_mask(0xFF0F00F0)), Tile(4)),
    Site(_PINNED64, By(pinned_mask(0xFFFF00000000))),
    Site(_PINNED64, By(pinned_mask(0xFFFFFFFF0000))),
    Site(_PINNED64, By(pinned_mask(0x8D1000009C0071A6))),
    Site(_PINNED64, By(pinned_mask(0xFF0000FFFF00FF00)), Tile(8)),
    # Groups that are known at run time.
    DYN_HALF,
    Site(_FULL, Tile(16), Else()),
    Site(_FULL, If(), Else()),
    Site(_FULL, Ahead(If()), Else()),
    Site(_FULL, Ahead(By(EVEN)), If()),
    Site(_FULL, Mask(), By(ODD)),
    Site(_FULL, Tile(8), Mask()),
    Site(_FULL, Tile(16), Loop(), If()),
    GROUPS,
    Site(_FULL, Group(), Branch()),
    Site(_FULL, Group(), If(), Call()),
    Site(_FULL, Tile(16), Group()),
    Site(_FULL, Else(), Group(), Loop()),
    Site(_FULL, Erase(), Call()),
    Site(_FULL, Tile(4), Erase(), Call()),
    PARTIAL_WARP,
    Site(_dyn(128)),
    Site(_dyn(65), If()),
    Site(_UNKNOWN),
    Site(_UNKNOWN, Group()),
    # Claims that are checked at run time.
    Site(_dyn(128, known=False), Ascribe(HandleType(lanes=ALL))),
    Site(_FULL, Tile(8), Erase(), Call(), Ascribe(HandleType(tile=8))),
    Site(_FULL, By(EVEN), Erase(), Call(), Ascribe(HandleType(lanes=EVEN))),
)

FALSE_CLAIMS = (
    Site(_dyn(127, known=False), Ascribe(HandleType(lanes=ALL))),
    Site(_FULL, If(), Ascribe(HandleType(lanes=EVEN))),
    Site(_FULL, By(EVEN), Erase(), Call(), Ascribe(HandleType(lanes=ODD))),
    Site(_FULL, By(LOW_HALF), Erase(), Call(), Ascribe(HandleType(lanes=ALL))),
    Site(_FULL, Tile(8), Erase(), Call(), Ascribe(HandleType(tile=16))),
    Site(_FULL, Tile(16), Erase(), Call(), Ascribe(HandleType(tile=8))),
)

MAIN_BLOCK_SITES = (Site(_all(192)), Site(_dyn(150, known=False), BlockLoop()))

BLOCK_SITES = (
    *MAIN_BLOCK_SITES,
    Site(_all(32, pin=32)),
    Site(_all(96, pin=32), BlockLoop()),
    Site(_all(64)),
    Site(_all(16, 8), BlockLoop()),
    Site(_all(192), Call()),
    Site(_all(1024)),
    Site(_all(256)),
    Site(_all(512), BlockLoop()),
    Site(_dyn(1)),
    Site(_dyn(20)),
    Site(_dyn(65), BlockLoop()),
    Site(_dyn(5, 7, 9)),
    Site(_dyn(7, known=False)),
    Site(_dyn(128, known=False)),
    Site(_UNKNOWN),
    Site(_dyn(1000, known=False)),
)
