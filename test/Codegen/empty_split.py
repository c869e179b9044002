# An empty split and merge in the middle of the butterfly changes no instruction.
#
# REQUIRES: ptxas, nvdisasm, lld
# RUN: %python %s %root/examples/butterfly.mlir %t.mlir

import sys
from pathlib import Path

from count import read_source

SPLITS = (
    """%a, %b = warp.diverge %w by even : !warp.lanes<all>
       %merged = warp.merge %a, %b : !warp.lanes<even>, !warp.lanes<odd>""",
    """%p = arith.cmpf ogt, %s2, %s0 : f32
       %a, %b = warp.diverge %w if %p : !warp.lanes<all>
       warp.on %a : !warp.lanes<dyn> {}
       %merged = warp.merge %a, %b : !warp.lanes<dyn>, !warp.lanes<dyn>""",
)


def replace(text, old, new):
    assert old in text, old
    return text.replace(old, new)


example, scratch = map(Path, sys.argv[1:])
whole_warp = replace(
    example.read_text(),
    "%t = warp.entry : !warp.tile<32>",
    "%w = warp.entry : !warp.lanes<all>\n%t = warp.tile %w : !warp.lanes<all> -> !warp.tile<32>",
)


def instructions(split, chip):
    scratch.write_text(replace(whole_warp, "%p3 =", f"{split}\n%p3 ="))
    return read_source(scratch, chip)


for chip in ("sm_80", "sm_90", "gfx90a", "gfx1100"):
    plain = instructions("", chip)
    for split in SPLITS:
        assert instructions(split, chip) == plain, (chip, split)
