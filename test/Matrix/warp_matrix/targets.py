"""The chip axis."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    chip: str
    width: int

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
    *(Target(f"sm_{number}", 32) for number in (75, 80, 90, 100, 120)),
    Target("gfx90a", 64),
    Target("gfx942", 64),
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
