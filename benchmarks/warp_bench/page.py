"""The generated parts of docs/performance.md."""

import re
from pathlib import Path

from .charts import all_charts
from .compilers import CHIPS
from .results import Results
from .tables import all_tables
from .tools import ROOT, BenchError

PAGE = ROOT / "docs/performance.md"
CHARTS = ROOT / "docs/charts"


def render(results: Results) -> dict[Path, str]:
    """Gives the text that the page and its charts should have."""
    page = PAGE.read_text()
    for name, table in all_tables(results, CHIPS).items():
        start, end = f"<!-- ./dev bench --record: {name} -->\n", "<!-- end -->"
        found = re.search(f"{re.escape(start)}(.*?){end}", page, re.DOTALL)
        if not found:
            raise BenchError(f"{PAGE} has no place for the table '{name}'")
        page = f"{page[: found.start(1)]}\n{table}\n\n{page[found.end(1) :]}"
    return {PAGE: page} | {CHARTS / name: svg for name, svg in all_charts(results, CHIPS).items()}
