"""A compiler launcher with which pip's builds take the objects of an up-to-date build tree.

usage: reuse_object.py SPARE_FOLDER COMPILER ARGUMENT...

pip builds in a new folder each time, where ccache would miss. The Python module itself is compiled
with the pybind11 that pip installs, once for each SPARE_FOLDER.
"""

import shutil
import subprocess
import sys
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"


def main(spare: Path, command: list[str]) -> int:
    target = Path(command[command.index("-o") + 1])
    kept = spare / target
    source = kept if target.parts[0] == "python" else BUILD / target
    if source.exists():
        shutil.copyfile(source, target)
        Path(command[command.index("-MF") + 1]).write_text(f"{target}:\n")
        return 0
    status = subprocess.run(command, check=False).returncode
    if status == 0:
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(target, kept)
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
