"""Times the way from source to binary for one kernel."""

import re
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from .compilers import PEERS, build_warp, is_nvidia, warp_arguments
from .tools import BENCHMARKS, BenchError, cpu_seconds, run, run_capturing

SOURCE = BENCHMARKS / "one_kernel.mlir"
ROUNDS, OUR_RUNS_PER_ROUND = 5, 5

WARP_COMPILE, NVCC, START_UP, OUR_PASSES = "warp-compile", "nvcc", "start-up", "our passes"


def seconds_in_our_passes(report: str) -> float:
    """The report has wall time, which in one thread is at least the CPU time."""
    rows = re.findall(r"^ *(\d+\.\d+) \( *[-\d.]+%\) +(.*)$", report, re.MULTILINE)
    passes = [float(seconds) for seconds, name in rows if name.startswith("Warp")]
    if not passes:
        raise BenchError(f"cannot read the timing report:\n{report}")
    return sum(passes)


def time_one_kernel(chip: str, with_nvcc: bool) -> dict[str, float]:
    """Gives medians. The compilers take turns, so that a change of load hits both."""
    samples: dict[str, list[float]] = {}

    def sample(step: str, action: Callable[[], object]) -> None:
        samples.setdefault(step, []).append(cpu_seconds(action))

    with tempfile.TemporaryDirectory() as scratch:
        binary = Path(scratch, "output.bin")
        nvcc = ("-std=c++17", f"-arch={chip}", "-cubin", str(PEERS / "one_kernel.cu"))
        for _ in range(ROUNDS):
            if with_nvcc and is_nvidia(chip):
                sample(NVCC, lambda: run("nvcc", *nvcc, "-o", binary))
            for _ in range(OUR_RUNS_PER_ROUND):
                sample(WARP_COMPILE, lambda: build_warp(SOURCE, chip, binary))
                sample(START_UP, lambda: run("warp-compile", "--version"))
                timed = ("--timing", *warp_arguments(SOURCE, chip, binary))
                report = run_capturing("warp-compile", *timed).stderr
                samples.setdefault(OUR_PASSES, []).append(seconds_in_our_passes(report))
    return {step: statistics.median(values) for step, values in samples.items()}
