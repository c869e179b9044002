"""Runs the kernels of examples/ with NumPy arrays as arguments."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).parents[3] / "examples"
RAGGED_SIZES = (0, 1, 31, 33, 1000)

rng = np.random.default_rng(1)


@dataclass(frozen=True)
class Simulator:
    width: int
    emulate: str | None = None

    def run(self, example, *arguments, **options):
        """Gives the arguments as the kernel leaves them. Options go to warp-run."""
        command = ["warp-run", EXAMPLES / f"{example}.mlir", f"--width={self.width}"]
        command += [f"--{name}={value}" for name, value in options.items()]
        if self.emulate:
            command.append(f"--emulate={self.emulate}")
        buffers = [i for i, each in enumerate(arguments) if isinstance(each, np.ndarray)]
        with tempfile.TemporaryDirectory() as scratch:
            for i, argument in enumerate(arguments):
                if i in buffers:
                    np.save(f"{scratch}/{i}.npy", argument)
                    command += [f"--arg=@{scratch}/{i}.npy", f"--print={i}"]
                else:
                    command.append(f"--arg={argument}")
            print(example, self, [np.shape(each) for each in arguments], flush=True)
            result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0 and not result.stderr, result.stderr
        after = list(arguments)
        for i, line in zip(buffers, result.stdout.splitlines(), strict=True):
            after[i] = np.array(line.split(), arguments[i].dtype).reshape(arguments[i].shape)
        return after


SIMULATORS = (
    Simulator(32),
    Simulator(64),
    Simulator(32, "sm_90"),
    Simulator(64, "gfx942"),
    Simulator(32, "gfx1100"),
)


def blocks_for(items, per_block):
    return max(1, -(-items // per_block))


def integers(low, high, shape):
    return rng.integers(low, high, shape, dtype=np.int32)


def floats(shape):
    return rng.standard_normal(shape, dtype=np.float32)


def unwritten(shape):
    """An output buffer that equals no expected result."""
    return np.full(shape, np.nan, np.float32)


def group_totals(combine, values, size):
    """Gives each element the total of its aligned run of `size`."""
    return combine(values.reshape(-1, size), axis=1).repeat(size)
