import subprocess
import sys
import textwrap

import numpy as np
import pytest

MACHINES = [
    {"width": 32},
    {"width": 64},
    {"width": 32, "emulate": "sm_90"},
    {"width": 64, "emulate": "gfx942"},
    {"width": 32, "emulate": "gfx1100"},
]


@pytest.fixture(params=MACHINES, ids=lambda machine: "-".join(map(str, machine.values())))
def machine(request):
    """The options of `launch` for each simulator."""
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MLIR_WARP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def start_python(tmp_path):
    """Starts a script that has `np` and `mw`."""
    processes = []

    def start(source):
        path = tmp_path / f"script{len(list(tmp_path.iterdir()))}.py"
        path.write_text("import numpy as np\nimport mlir_warp as mw\n" + textwrap.dedent(source))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        processes.append(subprocess.Popen([sys.executable, "-u", path], **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


@pytest.fixture
def run_python(start_python):
    def run(source):
        process = start_python(source)
        printed, _ = process.communicate(timeout=300)
        assert process.returncode == 0, printed
        return printed

    return run
