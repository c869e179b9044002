"""Times the Python package against its two targets, by processor time.

usage: PYTHONPATH=build/python .cache/venv/bin/python benchmarks/python.py
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import mlir_warp as mw

ROUNDS = 21
STEPS = 20
OUTPUTS = [("sm_90", "ptx"), ("sm_90", "cubin"), ("gfx942", "asm")]


def processor_time() -> float:
    """Of this process and of those it has run, such as ptxas."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def medians(*jobs: Callable[[], object]) -> list[float]:
    """In milliseconds. The jobs take turns, so that a busy machine slows them alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(ROUNDS + 1):
        for job, samples in zip(jobs, times, strict=True):
            start = processor_time()
            job()
            samples.append(1000 * (processor_time() - start))
    return [statistics.median(samples[1:]) for samples in times]


def time_imports() -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        # Both are read from bytecode, as after an install, and NumPy starts no threads that spin.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": folder, "OPENBLAS_NUM_THREADS": "1"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)

        def running(code: str) -> Callable[[], object]:
            return lambda: subprocess.run([sys.executable, "-c", code], env=environment, check=True)

        idle, *imports = medians(*map(running, ["pass", "import mlir_warp", "import numpy"]))
    return [each - idle for each in imports]


def hundred_ops(w: mw.Warp, data: mw.Buffer[mw.f32]) -> None:
    i = mw.global_id()
    total = mw.var(data[i])
    with mw.for_(data.shape[0]) as trip:
        for step in range(STEPS):
            total.value = total * 0.5 + w.shuffle(total, "xor", 1 + step)
        with w.split(total > data[trip]) as larger:
            total.value = larger.scan(total, "add")
    data[i] = w.reduce(total, "max")


def build_and_check() -> mw.Module:
    return mw.kernel(hundred_ops, block=64).module


def main() -> None:
    ours, numpy = time_imports()
    print(
        f"import mlir_warp  {ours:6.1f} ms, {ours / numpy:.2f} of NumPy's {numpy:.0f} (target: 2)"
    )

    os.environ["MLIR_WARP_CACHE"] = ""
    module = build_and_check()

    def output(chip: str, form: str) -> object:
        return getattr(module.compile(chip), form)

    build, *compiles = medians(build_and_check, *(partial(output, *each) for each in OUTPUTS))
    print(f"build and check   {build:6.1f} ms for {len(list(module.walk()))} ops")
    for (chip, form), each in zip(OUTPUTS, compiles, strict=True):
        print(f"{chip:7} {form:9} {each:6.1f} ms; building takes {build / each:.3f} (target: 0.1)")


if __name__ == "__main__":
    main()
