"""Which cases `--convert-warp-to-gpu` must express."""

from .covering import Case


def is_expressible(case: Case) -> bool:
    return False
