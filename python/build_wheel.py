"""Makes a wheel that needs no LLVM on the machine. ./dev wheel builds the project, then runs this.

usage: build_wheel.py OUTPUT_FOLDER

auditwheel copies MLIR, LLVM and the libraries that they need into the wheel, under names of their
own. The linker and the math library for AMD chips come along too.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LINKER = Path("/usr/lib/llvm-22/bin/ld.lld")
# The manylinux standard has these on every machine, so they are not copied.
SYSTEM_PACKAGES = {"libc6", "libgcc-s1", "libstdc++6", "zlib1g"}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def reusing_environment(spare: Path, *definitions: str) -> dict[str, str]:
    """The environment in which pip takes the objects of build/."""
    launcher = spare / "launcher"
    spare.mkdir(parents=True, exist_ok=True)
    launcher.write_text(
        '#!/bin/sh\nexec "$REUSE_PYTHON" "$REUSE_SCRIPT" "${0%/*}" "$@"\n',
    )
    launcher.chmod(0o755)
    defined = [
        f"CMAKE_CXX_COMPILER_LAUNCHER={launcher}",
        "WARP_PRECOMPILE_HEADERS=OFF",
        *definitions,
    ]
    return os.environ | {
        "SKBUILD_CMAKE_DEFINE": ";".join(defined),
        "REUSE_PYTHON": "/usr/bin/python3",
        "REUSE_SCRIPT": str(ROOT / "python/reuse_object.py"),
    }


def gather_extras(folder: Path) -> None:
    bitcode = next(Path("/usr/lib").glob("*/amdgcn/bitcode"))
    shutil.copytree(bitcode, folder / "amdgcn/bitcode")
    (folder / "bin").mkdir()
    shutil.copy(LINKER, folder / "bin")

    libraries = re.findall(r"=> (/\S+)", output_of("ldd", ROOT / "build/bin/warp-opt"))
    files = [LINKER.resolve(), bitcode / "ocml.bc", *(Path(each).resolve() for each in libraries)]
    (folder / "licenses").mkdir()
    for file in files:
        # dpkg knows some files under /lib, and others under /usr/lib.
        package = output_of("dpkg-query", "--search", "*" + str(file).removeprefix("/usr"))
        name = package.split(":")[0]
        if name not in SYSTEM_PACKAGES:
            shutil.copy(f"/usr/share/doc/{name}/copyright", folder / "licenses" / name)


def build_wheel(output: Path, spare: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        gather_extras(scratch / "extras")
        environment = reusing_environment(
            spare or scratch / "spare", f"WARP_WHEEL_EXTRAS={scratch / 'extras'}"
        )
        pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
        subprocess.run(
            [*pip, "wheel", "-q", "--no-deps", "-w", name, ROOT], check=True, env=environment
        )
        # auditwheel looks for patchelf on the PATH.
        environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
        repair = [sys.executable, "-m", "auditwheel", "repair", "-w", str(output)]
        subprocess.run([*repair, *scratch.glob("*.whl")], check=True, env=environment)


if __name__ == "__main__":
    build_wheel(Path(sys.argv[1]))
