"""Ops as the IR has them: `ops.warp` has each op of the dialect, and `create` builds any other."""

from .._control import Region
from .._types import parse_type
from . import warp
from ._create import Attribute, create, symbol

__all__ = ["Attribute", "Region", "create", "parse_type", "symbol", "warp"]
