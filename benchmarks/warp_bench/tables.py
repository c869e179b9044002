"""The results as Markdown tables, which are aligned to read well in a terminal too."""

from collections.abc import Sequence

from . import timing
from .machine_code import Count
from .results import Key, Results
from .sources import CASES, HAND, KERNELS, LIBRARIES, REASSOC, ROLLED, WARP
from .targets import judge_code, judge_time

CONTENDERS = (WARP, REASSOC, *LIBRARIES, HAND)


def table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Leaves out rows and columns that have a name only."""
    rows = [row for row in rows if any(row[1:])]
    if not rows:
        return ""
    columns = [column for column in zip(heading, *rows, strict=True) if any(column[1:])]
    aligned = []
    for name, *cells in columns:
        width = max(map(len, (name, *cells)))
        aligned.append([text.ljust(width) for text in (name, "-" * width, *cells)])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*aligned, strict=True))


def cell(count: Count | None) -> str:
    if count is None:
        return ""
    loops = f" {count.loops}L" if count.loops else ""
    return f"{count.instructions} / {count.cross_lane} / {count.registers}{loops}"


def count_cells(results: Results, suite: str, case: str, chip: str) -> list[str]:
    return [cell(results.counts.get(Key(suite, case, chip, each))) for each in CONTENDERS]


def cases_table(results: Results, chip: str) -> str:
    rows = [
        [f"`{case}`", *count_cells(results, CASES, case, chip)]
        for case in results.cases(CASES, chip)
    ]
    return table([chip, *CONTENDERS], rows)


def kernels_table(results: Results, chips: Sequence[str], suite: str) -> str:
    rows = [
        [f"`{case}`", chip, *count_cells(results, suite, case, chip)]
        for chip in chips
        for case in results.cases(suite, chip)
    ]
    return table([{KERNELS: "Kernel", ROLLED: "Not unrolled"}[suite], "Chip", *CONTENDERS], rows)


def targets_table(results: Results, chips: Sequence[str]) -> str:
    """A target has a second row if the free order of float sums changes its outcome."""
    columns = []
    for chip in chips:
        column = {}
        free_order = dict(judge_code(results, chip, REASSOC))
        for target, outcome in [*judge_code(results, chip, WARP), *judge_time(results, chip)]:
            column[target] = (outcome, free_order.get(target, outcome))
        columns.append(column)
    rows = []
    for target in columns[0]:
        fixed, free = ([str(column[target][i] or "") for column in columns] for i in (0, 1))
        rows.append([target, *fixed])
        if free != fixed:
            rows.append(["... with `reassoc`", *free])
    return table(["Target", *chips], rows)


def builds_table(results: Results, chips: Sequence[str]) -> str:
    rows = []
    for contender in CONTENDERS:
        row = [contender]
        for chip in chips:
            build = results.builds.get((chip, contender))
            cases = sum(Key(CASES, key.case, chip, contender) == key for key in results.counts)
            row.append(f"{build.seconds:.2f} s for {cases}" if build else "")
        rows.append(row)
    return table(["All cases", *chips], rows)


def versions_table(results: Results, chips: Sequence[str]) -> str:
    users: dict[str, dict[str, None]] = {}
    for contender in CONTENDERS:
        for chip in chips:
            if build := results.builds.get((chip, contender)):
                users.setdefault(contender, {})[build.version] = None
    return table(["Code", "Built with"], [[name, "; ".join(each)] for name, each in users.items()])


def timings_table(results: Results, chips: Sequence[str]) -> str:
    steps = {
        timing.NVCC: "`nvcc` with CUB",
        timing.WARP_COMPILE: "`warp-compile`",
        timing.START_UP: "... of which start-up",
        timing.OUR_PASSES: "... of which our passes",
    }
    rows = []
    for step, name in steps.items():
        times = (results.timings.get((chip, step)) for chip in chips)
        rows.append([name, *(f"{1000 * each:.1f} ms" if each else "" for each in times)])
    return table(["One kernel", *chips], rows)


def all_tables(results: Results, chips: Sequence[str]) -> dict[str, str]:
    return {
        "cases": "\n\n".join(filter(None, (cases_table(results, chip) for chip in chips))),
        "kernels": kernels_table(results, chips, KERNELS),
        "rolled": kernels_table(results, chips, ROLLED),
        "builds": builds_table(results, chips),
        "timings": timings_table(results, chips),
        "versions": versions_table(results, chips),
        "targets": targets_table(results, chips),
    }
