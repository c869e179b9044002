"""Counts the machine instructions of each kernel. docs/performance.md gives the method."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

EM_CUDA = 190
EM_AMDGPU = 224

EXIT = re.compile(r"\bEXIT\b|^s_endpgm")
# Padding, waits and scheduling hints. NVIDIA encodes the last two inside other instructions.
UNCOUNTED = re.compile(
    r"NOP\b|s_(nop|code_end|wait|delay_alu|clause|set_inst_prefetch)|s_sendmsg .*DEALLOC_VGPRS"
)

Kernels = dict[str, list[str]]


class CountError(Exception):
    """A problem to report without a traceback."""


def run(tool: str, *arguments: str | Path) -> str:
    """Runs a tool from PATH, or from where ./dev puts it."""
    root = Path(__file__).resolve().parent.parent
    folders = [root / "build/bin", *root.glob(".cache/venv/lib/*/site-packages/nvidia/cu13/bin")]
    names = [f"{tool}-22", tool, *(str(folder / tool) for folder in folders)]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        raise CountError(f"{tool} is not on PATH; './dev test' installs it")
    result = subprocess.run([path, *arguments], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise CountError(f"{tool} failed:\n{result.stderr.strip()}")
    return result.stdout


def split_listing(listing: str, heading: str, instruction: str, entries: list[str]) -> Kernels:
    parts = re.split(heading, listing, flags=re.MULTILINE)
    return {
        name: re.findall(instruction, body, re.MULTILINE)
        for name, body in zip(parts[1::2], parts[2::2], strict=True)
        if name in entries
    }


def read_cubin(path: Path) -> Kernels:
    listing = run("nvdisasm", "--print-code", path)
    entries = re.findall(r'\.other\s+(\S+),@"STO_CUDA_ENTRY', listing)
    return split_listing(listing, r"^\.text\.(\S+):$", r"^\s+/\*[0-9a-f]+\*/\s+(.*?)\s*;", entries)


def read_hsaco(path: Path) -> Kernels:
    listing = run("llvm-objdump", "--syms", "--dynamic-syms", "--disassemble", path)
    entries = re.findall(r"(\S+)\.kd$", listing, re.MULTILINE)
    return split_listing(listing, r"^[0-9a-f]+ <(\S+)>:$", r"^\s+(\S.*?)\s*// [0-9A-F]+:", entries)


def counted_instructions(name: str, code: list[str]) -> list[str]:
    exits = [index for index, text in enumerate(code) if EXIT.search(text)]
    if not exits:
        raise CountError(f"kernel {name} has no exit")
    body = code[: exits[-1] + 1]
    if any(text.startswith((".long", "<unknown>")) for text in body):
        raise CountError(f"kernel {name} has an instruction that cannot be decoded")
    return [text for text in body if not UNCOUNTED.match(text)]


def read_binary(path: Path) -> Kernels:
    """Gives the counted instructions of each kernel of a cubin or an hsaco."""
    with path.open("rb") as file:
        header = file.read(20)
    machine = int.from_bytes(header[18:], "little") if header.startswith(b"\x7fELF") else None
    if machine not in (EM_CUDA, EM_AMDGPU):
        raise CountError(f"{path} is neither a cubin nor an hsaco; a source needs --target")
    kernels = read_cubin(path) if machine == EM_CUDA else read_hsaco(path)
    if not kernels:
        raise CountError(f"{path} has no kernels")
    return {name: counted_instructions(name, kernels[name]) for name in sorted(kernels)}


def read_source(path: Path, chip: str) -> Kernels:
    """Compiles a module, and gives the counted instructions of each kernel."""
    emit = "cubin" if chip.startswith("sm_") else "hsaco"
    with tempfile.TemporaryDirectory() as scratch:
        binary = Path(scratch, f"{path.stem}.{emit}")
        run("warp-compile", path, f"--target={chip}", f"--emit={emit}", "-o", binary)
        return read_binary(binary)


def run_main(main: Callable[[], None]) -> None:
    try:
        main()
    except (CountError, OSError) as error:
        sys.exit(f"error: {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a cubin, an hsaco, or a source with --target")
    parser.add_argument("--target", metavar="CHIP", help="compile the file for this chip first")
    parser.add_argument("--list", action="store_true", help="print the counted instructions too")
    options = parser.parse_args()
    file, chip = options.file, options.target
    for name, code in (read_source(file, chip) if chip else read_binary(file)).items():
        print(name, len(code))
        if options.list:
            print(*(f"  {text}" for text in code), sep="\n")


if __name__ == "__main__":
    run_main(main)
