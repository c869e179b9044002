"""Compiled code on disk, shared between processes."""

import contextlib
import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from ._native import _warp

_DIGEST_BYTES = 32


def _folder() -> Path | None:
    """None if caching is off."""
    chosen = os.environ.get("MLIR_WARP_CACHE")
    if chosen is not None:
        return Path(chosen) if chosen else None
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "mlir_warp") if os.path.isabs(home) else None


def _stamp(path: str | Path | None) -> object:
    try:
        status = os.stat(path or "")
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


@functools.cache
def _compiler() -> object:
    """Two builds of one version differ too. The loaded one counts, should the file change."""
    return _warp.version, _stamp(_warp.__file__)


def _vendor_files() -> list[object]:
    """Each file that the compiler might pick; docs/compiling.md has the search order."""
    package = Path(__file__).parent
    ptxas = shutil.which("ptxas")
    cuda = [package.parent / "nvidia/cu13", ptxas and Path(ptxas).parents[1], "/usr/local/cuda"]
    rocm = [package, "/opt/rocm", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu"]
    searches = [
        ("CUDA_HOME", cuda, ["bin/ptxas", "nvvm/libdevice/libdevice.10.bc"]),
        ("ROCM_PATH", rocm, ["amdgcn/bitcode/ocml.bc"]),
    ]
    return [
        _stamp(Path(root, file))
        for variable, roots, files in searches
        for root in ([os.environ[variable]] if os.environ.get(variable) else roots)  # type: ignore[attr-defined]
        for file in files
        if root
    ]


def _read(path: Path) -> bytes | None:
    """None unless the file is whole."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    digest, code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return code if hashlib.sha256(path.name.encode() + code).digest() == digest else None


def _write(path: Path, code: bytes) -> None:
    """Readers see all of the file or nothing. A cache that cannot be written is no error."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            draft.write_bytes(hashlib.sha256(path.name.encode() + code).digest() + code)
            draft.replace(path)


def cached(key: Iterable[object], compile_now: Callable[[], bytes]) -> bytes:
    folder = _folder()
    if folder is None:
        return compile_now()
    path = folder / hashlib.sha256(ascii([*key, _compiler(), _vendor_files()]).encode()).hexdigest()
    code = _read(path)
    if code is None:
        code = compile_now()
        _write(path, code)
    return code
