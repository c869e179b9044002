"""Which cases `--convert-warp-to-gpu` must express: those that the whole warp provably runs."""

from .covering import Case
from .handles import Ascribe, Below, BlockLoop, Branch, Call, Erase, Group, Loop, Tile
from .launches import ALL
from .ops.moving import Merge, Sync


def is_expressible(case: Case) -> bool:
    launch = case.site.launch
    handle = launch.entry
    if not launch.is_block_known or any(launch.threads % width for width in handle.widths):
        return False
    for step in case.site.steps:
        keeps_warp = isinstance(step, Branch | Loop | Call) and handle.lanes is ALL
        if not keeps_warp and not isinstance(
            step, Tile | Erase | Ascribe | Group | BlockLoop | Below
        ):
            return False
        handle = step.result_type(handle)
    return not isinstance(case.op, Merge | Sync)
