"""Counts the machine instructions of each kernel. docs/performance.md gives the method."""

import argparse
import tempfile
from pathlib import Path

from warp_bench.compilers import build_warp
from warp_bench.machine_code import Kernel, read_kernels
from warp_bench.tools import run_main


def compile_kernels(source: Path, chip: str) -> dict[str, Kernel]:
    with tempfile.TemporaryDirectory() as scratch:
        binary = Path(scratch, "kernels.bin")
        build_warp(source, chip, binary)
        return read_kernels(binary)


def read_source(source: Path, chip: str) -> dict[str, list[str]]:
    """Compiles a module, and gives the counted instructions of each kernel."""
    return {name: kernel.code for name, kernel in compile_kernels(source, chip).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a cubin, an hsaco, or a source with --target")
    parser.add_argument("--target", metavar="CHIP", help="compile the file for this chip first")
    parser.add_argument("--list", action="store_true", help="print the counted instructions too")
    options = parser.parse_args()
    file, chip = options.file, options.target
    for name, kernel in (compile_kernels(file, chip) if chip else read_kernels(file)).items():
        print(f"{name}: {kernel.describe(options.list)}")


if __name__ == "__main__":
    run_main(main)
