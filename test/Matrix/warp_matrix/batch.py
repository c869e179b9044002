"""Puts cases in one kernel, takes it through the tools, and finds the cases that fail."""

import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from .covering import Case
from .expectation import UNWRITTEN
from .kernel import Kernel
from .targets import Target

Action = Literal["direct", "emulated", "unoptimized", "portable", "compiled", "selected"]
_TIME_LIMIT_SECONDS = 600


@dataclass(frozen=True)
class Stage:
    """One way to check a kernel. A direct run uses only the target's width."""

    action: Action
    target: Target

    def __str__(self) -> str:
        if self.action in ("direct", "portable"):
            return f"{self.action} run at width {self.target.width}"
        return f"{self.action} for {self.target.name}"


@dataclass
class Failure:
    # One case, unless it fails only in company.
    cases: list[str]
    stage: Stage
    message: str


@dataclass
class Outcome:
    failures: list[Failure] = field(default_factory=list)
    rules: set[str] = field(default_factory=set)


class ToolError(Exception):
    """A tool refused a kernel, faulted or crashed."""


def run_tool(command: Sequence[str], folder: Path | None = None) -> str:
    """Gives the tool's diagnostics."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            input="",
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            timeout=_TIME_LIMIT_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise ToolError(str(error)) from error
    if done.returncode:
        lines = done.stderr.splitlines()
        cause = [line for line in lines if "error" in line.lower()] or lines
        raise ToolError(f"{command[0]} exits with {done.returncode}: " + "\n".join(cause[:3]))
    return done.stderr


def find_rules(chip: str, option: str, source: str = "-", folder: Path | None = None) -> set[str]:
    remarks = run_tool(["warp-opt", source, f"--warp-select=chip={chip} {option}"], folder)
    return set(re.findall(r"remark: selection rule: (.+)", remarks))


class Batch:
    """Cases of one launch, written as one kernel for one width."""

    def __init__(self, cases: Sequence[Case], width: int, seed: int, folder: Path) -> None:
        self.cases, self.seed, self.folder = cases, seed, folder
        self.kernel = Kernel(cases[0].site.launch, width)
        self.rules: set[str] = set()
        self._owners: list[Case] = []
        for case in cases:
            case.write(self.kernel, seed)
            self._owners += [case] * (len(self.kernel.results) - len(self._owners))
        (folder / "kernel.mlir").write_text(self.kernel.text())
        np.save(folder / "in.npy", self.kernel.input_words().view(np.int32))

    def check(self, stage: Stage) -> Iterator[Failure]:
        try:
            wrong = self._attempt(stage)
            suspects = [[case] for case in wrong]
            message = "; ".join(f"{case.name}: {problem}" for case, problem in wrong.items())
            if len(self.cases) == 1 and wrong:
                message = wrong[self.cases[0]]
        except ToolError as error:
            middle = len(self.cases) // 2
            suspects, message = [[*self.cases[:middle]], [*self.cases[middle:]]], str(error)
        if not suspects:
            return
        is_explained = False
        for cases in suspects if len(self.cases) > 1 else []:
            with tempfile.TemporaryDirectory() as folder:
                fewer = Batch(cases, self.kernel.width, self.seed, Path(folder))
                for failure in fewer.check(stage):
                    is_explained = True
                    yield failure
        if not is_explained:
            yield Failure([case.name for case in self.cases], stage, message)

    def _attempt(self, stage: Stage) -> dict[Case, str]:
        chip, width = stage.target.chip, stage.target.width
        match stage.action:
            case "direct":
                return self._simulate("kernel.mlir")
            case "emulated":
                return self._simulate("kernel.mlir", f"--emulate={chip}")
            case "unoptimized":
                return self._simulate("kernel.mlir", f"--emulate={chip}", "-O0")
            case "portable":
                # Without a width, the pass writes code for both.
                for option in ("", f"=width={width}"):
                    self._run(
                        "warp-opt",
                        "kernel.mlir",
                        "--convert-warp-to-gpu" + option,
                        "-o",
                        "gpu.mlir",
                    )
                    if wrong := self._simulate("gpu.mlir"):
                        return wrong
            case "compiled":
                binary = f"{chip}.{stage.target.binary}"
                options = f"--target={chip}", f"--width={width}", f"--emit={stage.target.binary}"
                self._run("warp-compile", "kernel.mlir", *options, "-o", binary)
                if not (self.folder / binary).read_bytes().startswith(b"\x7fELF"):
                    raise ToolError(f"{binary} is not an ELF file")
            case "selected":
                options_text = f"width={width} report-rules"
                self.rules |= find_rules(chip, options_text, "kernel.mlir", self.folder)
        return {}

    def _run(self, *command: str) -> None:
        with (self.folder / "commands.sh").open("a") as log:
            print(shlex.join(command), file=log)
        run_tool(command, self.folder)

    def _simulate(self, source: str, *options: str) -> dict[Case, str]:
        kernel, (rows, columns) = self.kernel, self.kernel.output_shape()
        saved = self.folder / "out.npy"
        saved.unlink(missing_ok=True)
        command = (
            "warp-run",
            source,
            *options,
            f"--width={kernel.width}",
            f"--grid={kernel.launch.blocks}",
            "--block=" + ",".join(map(str, kernel.launch.block)),
            "--arg=@in.npy",
            f"--arg={rows}x{columns}xi32={UNWRITTEN - 2**32}",
            f"--save=1={saved.name}",
        )
        try:
            self._run(*command)
        except ToolError as error:
            if self.cases[0].must_trap and re.search("exits with 1: .*(ascribe|trap)", str(error)):
                return {}
            raise
        if self.cases[0].must_trap:
            return {self.cases[0]: "the run does not trap"}
        output = np.load(saved).view(np.uint32)
        wrong: dict[Case, str] = {}
        for case, result in zip(self._owners, kernel.results, strict=True):
            if case not in wrong and (found := result.find_wrong(output)):
                wrong[case] = f"in {kernel.describe(found[0])}, {found[1]}"
        return wrong
