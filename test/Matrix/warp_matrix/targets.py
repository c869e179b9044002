"""The chip axis."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    chip: str
    width: int
    # False if an earlier chip has the same features, and so the same selection rules.
    is_distinct: bool = True

    @property
    def name(self) -> str:
        return f"{self.chip}:{self.width}"

    @property
    def is_portable(self) -> bool:
        """Whether this is no chip, but the output of `--convert-warp-to-gpu`."""
        return self.chip == "gpu"

    @property
    def binary(self) -> str:
        return "cubin" if self.chip.startswith("sm_") else "hsaco"


TARGETS = (
    Target("sm_75", 32),
    Target("sm_80", 32),
    *(Target(chip, 32, is_distinct=False) for chip in ("sm_90", "sm_100", "sm_120")),
    Target("sm_100a", 32),
    Target("gfx90a", 64),
    Target("gfx942", 64, is_distinct=False),
    Target("gfx1100", 32),
    Target("gfx1100", 64),
    Target("gpu", 32),
    Target("gpu", 64),
)


def find_missing_tool(binary: str) -> str | None:
    """The tool that `warp-compile` needs for this kind of binary, if it would not find it."""
    if binary == "hsaco":
        return None if shutil.which("ld.lld") else "ld.lld"
    if "CUDA_HOME" in os.environ:
        places = [f"{os.environ['CUDA_HOME']}/bin/ptxas"]
    else:
        fetched = Path(shutil.which("warp-compile") or "").parent.parent / "cuda/bin/ptxas"
        places = [str(fetched), "ptxas", "/usr/local/cuda/bin/ptxas"]
    return None if any(map(shutil.which, places)) else "ptxas"
