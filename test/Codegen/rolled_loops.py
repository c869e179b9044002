# In the benchmark's variant without unrolling, every loop tells ptxas so.
#
# REQUIRES: ptxas
# RUN: %python %s %t.mlir

import sys
from pathlib import Path

from warp_bench.sources import ROLLED, our_sources
from warp_bench.tools import run

scratch, seen = Path(sys.argv[1]), 0
for source in our_sources():
    if source.suite == ROLLED:
        scratch.write_text(source.text)
        ptx = run("warp-compile", scratch, "--target=sm_80")
        loops = source.text.count("scf.for ") + source.text.count("scf.while ")
        assert ptx.count('.pragma "nounroll"') >= loops, (source.path, ptx)
        seen += loops
assert seen
