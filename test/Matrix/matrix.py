"""Checks generated cases against a host reference, directly and as selected for each chip."""

import argparse
import multiprocessing
import os
import re
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import get_args

from warp_matrix.batch import Action, Failure, Outcome, find_rules
from warp_matrix.cases import choose_cases, find_cases
from warp_matrix.covering import Case
from warp_matrix.plan import Job, plan_jobs
from warp_matrix.targets import TARGETS, Target, find_missing_tool


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev matrix", description=__doc__)
    add = parser.add_argument
    add("--sample", action="store_true", help="run the sample of CI, not the whole matrix")
    add("--seed", type=int, default=0, help="choose other combinations and data (default 0)")
    add("--filter", metavar="REGEX", default="", help="keep the cases whose name matches")
    add("--case", metavar="NAME", action="append", help="run this case; may be repeated")
    add("--chip", metavar="CHIP[:WIDTH]", action="append", help="default all; may be repeated")
    add("--only", action="append", choices=get_args(Action), help="default all; may be repeated")
    add("--compile-all", action="store_true", help="compile for every chip, not in turns")
    add("--list", action="store_true", help="print the names of the cases, and run nothing")
    add("--keep", metavar="DIR", type=Path, help="keep kernels, data and commands in DIR")
    add("--max-failures", metavar="N", type=int, default=20, help="stop there (default 20)")
    add("--jobs", "-j", type=int, default=len(os.sched_getaffinity(0)), help="default one per core")
    return parser


def select_cases(parser: argparse.ArgumentParser, options: argparse.Namespace) -> list[Case]:
    cases = [] if options.case else choose_cases(options.seed, options.sample)
    for name, case in zip(options.case or [], find_cases(options.case or []), strict=True):
        cases.append(case or parser.error(f"no case is named '{name}'; see --list"))
    try:
        pattern = re.compile(options.filter)
    except re.error as error:
        parser.error(f"--filter is no regular expression: {error}")
    return [case for case in cases if pattern.search(case.name)] or parser.error(
        f"no case matches '{options.filter}'; see --list"
    )


def select_targets(parser: argparse.ArgumentParser, names: list[str] | None) -> list[Target]:
    for name in names or []:
        if not any(name in (target.chip, target.name) for target in TARGETS):
            known = ", ".join(target.name for target in TARGETS)
            parser.error(f"unknown chip '{name}'; the chips are {known}")
    return [t for t in TARGETS if not names or t.chip in names or t.name in names]


def print_failure(failure: Failure, seed: int) -> None:
    alone = len(failure.cases) == 1
    print(f"FAIL {failure.cases[0] if alone else 'only in company'}, {failure.stage}")
    print("  " + failure.message.replace("\n", "\n  "))
    command = ["./dev", "matrix", f"--seed={seed}", f"--chip={failure.stage.target.name}"]
    command += [f"--only={failure.stage.action}", *(f"--case={name}" for name in failure.cases)]
    print("  " + shlex.join(command), flush=True)


# Workers inherit these, because cases hold functions that cannot be pickled.
_work: list[Callable[[], Outcome]] = []


def _run_job(index: int) -> Outcome:
    return _work[index]()


def run_jobs(jobs: list[Job], options: argparse.Namespace) -> Outcome:
    for index, job in enumerate(jobs):
        folder = options.keep and options.keep / str(index)
        _work.append(partial(job.run, options.seed, folder, options.max_failures))
    total = Outcome()
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        try:
            for done, outcome in enumerate(pool.map(_run_job, range(len(jobs))), 1):
                for failure in outcome.failures:
                    print_failure(failure, options.seed)
                total.failures += outcome.failures
                total.rules |= outcome.rules
                if len(total.failures) >= options.max_failures:
                    print(f"stopped after kernel {done} of {len(jobs)}")
                    break
                if sys.stderr.isatty():
                    print(f"kernel {done} of {len(jobs)}", end="\r", file=sys.stderr)
        finally:
            pool.shutdown(cancel_futures=True)
    return total


def print_totals(jobs: list[Job]) -> None:
    cases = {case.name for job in jobs for case in job.cases}
    print(f"{len(cases)} cases in {len(jobs)} kernels")
    checks: Counter[str] = Counter()
    kernels: Counter[str] = Counter()
    for job in jobs:
        for stage in job.stages:
            checks[stage.action] += len(job.cases)
            kernels[stage.action] += 1
    for action in ("direct", "emulated", "unoptimized", "portable", "compiled"):
        if kernels[action]:
            unit = "binaries" if action == "compiled" else "runs"
            print(f"{action}: {checks[action]} checks in {kernels[action]} {unit}")


def check_rules(used: set[str]) -> bool:
    rules = find_rules("sm_90", "list-rules")
    print(f"selection rules: {len(rules & used)} of {len(rules)} used")
    for rule in sorted(rules - used):
        print(f"FAIL no case uses the selection rule {rule}")
    return bool(rules) and rules <= used


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    if min(options.jobs, options.max_failures) < 1:
        parser.error("--jobs and --max-failures must be at least 1")
    cases, targets = select_cases(parser, options), select_targets(parser, options.chip)
    if options.list:
        print("\n".join(case.name for case in cases))
        return 0
    for tool in ("warp-opt", "warp-run", "warp-compile"):
        if not shutil.which(tool):
            parser.error(f"{tool} is not on PATH; './dev matrix' builds it and puts it there")

    # Only an unfiltered run can be expected to use every rule.
    is_filtered = options.case or options.filter or options.chip
    actions = set(
        options.only or (set(get_args(Action)) - ({"selected"} if is_filtered else set()))
    )
    binaries = {t.binary for t in targets if not t.is_portable and "compiled" in actions}
    for binary in sorted(binaries):
        if missing := find_missing_tool(binary):
            print(f"SKIP compiling to {binary}: {missing} is missing")
            binaries.remove(binary)
    jobs = plan_jobs(cases, targets, actions, binaries, bool(options.compile_all or options.case))
    if not jobs:
        parser.error("these options leave nothing to run")

    outcome = run_jobs(jobs, options)
    if outcome.failures:
        print(f"{len(outcome.failures)} failed")
        return 1
    print_totals(jobs)
    if "selected" in actions and not check_rules(outcome.rules):
        return 1
    print("all passed")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Flushing at exit would fail again.
        os._exit(1)
