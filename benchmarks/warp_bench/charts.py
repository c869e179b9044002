"""The results as SVG dot plots, with a panel for each chip."""

import math
from collections.abc import Callable, Sequence
from xml.etree import ElementTree

from .machine_code import Count
from .results import Results
from .sources import CASES, HAND, LIBRARIES, REASSOC, WARP, case_names
from .targets import FRAME

LEFT, TOP, ROW, PANEL, GAP = 118, 84, 19, 196, 14
BLUE, ORANGE, GREY = "#0b62c4", "#d9730d", "#555555"
LIBRARY = "best library"

# The marks have different sizes, so that equal values hide none. Smaller ones are drawn later.
MARKS = {
    LIBRARY: {"d": "m-6 -6h12v12h-12z", "fill": "#fde3c8", "stroke": ORANGE},
    HAND: {"d": "m0 -8v16", "stroke": GREY, "stroke-width": "2"},
    REASSOC: {"d": "m-5 0l5 -5l5 5l-5 5z", "fill": "white", "stroke": BLUE},
    WARP: {"d": "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0", "fill": BLUE},
}
LEGEND = {WARP: WARP, REASSOC: "warp with reassoc, if it differs", LIBRARY: LIBRARY, HAND: HAND}

Marks = dict[str, float]
Panels = dict[str, dict[str, Marks]]
"""By chip and row."""


class Canvas:
    def __init__(self, width: int, height: int, title: str) -> None:
        self.root = ElementTree.Element(
            "svg",
            {"font-family": "sans-serif", "font-size": "12"},
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"0 0 {width} {height}",
            width=str(width),
        )
        ElementTree.SubElement(self.root, "title").text = title
        self.shape(0, 0, d=f"h{width}v{height}H0z", fill="white")

    def shape(self, x: float, y: float, d: str, **style: str) -> None:
        ElementTree.SubElement(self.root, "path", style, d=f"M{x:.1f} {y:.1f}{d}")

    def text(self, x: float, y: float, words: str, anchor: str, weight: str = "normal") -> None:
        style = {"x": f"{x:.1f}", "y": f"{y:.1f}", "text-anchor": anchor, "font-weight": weight}
        ElementTree.SubElement(self.root, "text", style).text = words

    def finish(self) -> str:
        ElementTree.indent(self.root, "")
        return ElementTree.tostring(self.root, "unicode") + "\n"


def ticks_between(low: float, high: float) -> list[float]:
    """Ones, twos and fives times a power of ten."""
    ticks = (digit * 10.0**power for power in range(-3, 6) for digit in (1, 2, 5))
    return [tick for tick in ticks if low <= tick <= high]


def dot_plot(title: str, rows: Sequence[str], panels: Panels, legend: dict[str, str]) -> str:
    rows = [row for row in rows if any(row in panel for panel in panels.values())]
    values = [v for panel in panels.values() for marks in panel.values() for v in marks.values()]
    low, high = min(filter(None, values), default=1) / 1.1, max([*values, 1]) * 1.1
    width, bottom = LEFT + len(panels) * (PANEL + GAP), TOP + len(rows) * ROW
    canvas = Canvas(max(width, 640), bottom + 26, title)

    def place(panel: int, value: float) -> float:
        share = math.log(value / low) / math.log(high / low)
        return LEFT + panel * (PANEL + GAP) + 8 + share * (PANEL - 16)

    canvas.text(12, 22, title, "start", "bold")
    x = 18
    for mark, name in legend.items():
        canvas.shape(x, 42, **MARKS[mark])
        canvas.text(x + 12, 46, name, "start")
        x += 44 + 6 * len(name)
    for number, row in enumerate(rows):
        if number % 2 == 0:
            canvas.shape(0, TOP + number * ROW, f"h{width}v{ROW}H0z", fill="#f3f4f6")
        canvas.text(LEFT - 8, TOP + number * ROW + 13.5, row, "end")
    for panel, (chip, marks_by_row) in enumerate(panels.items()):
        canvas.text(LEFT + panel * (PANEL + GAP) + PANEL / 2, TOP - 8, chip, "middle", "bold")
        for tick in ticks_between(low, high):
            canvas.shape(place(panel, tick), TOP, f"V{bottom}", stroke="#d0d3d8")
            canvas.text(place(panel, tick), bottom + 16, f"{tick:g}", "middle")
        for row, marks in marks_by_row.items():
            for mark in filter(marks.get, MARKS):
                y = TOP + (rows.index(row) + 0.5) * ROW
                canvas.shape(place(panel, marks[mark]), y, **MARKS[mark])
    return canvas.finish()


def count_chart(
    results: Results, chips: Sequence[str], what: str, read: Callable[[Count], int]
) -> str:
    def marks(case: str, chip: str) -> Marks:
        counts = {each: results.get(CASES, case, chip, each) for each in (WARP, REASSOC, HAND)}
        counts[LIBRARY] = results.best_library(CASES, case, chip)
        values: Marks = {mark: read(count) for mark, count in counts.items() if count}
        if values[REASSOC] == values[WARP]:
            del values[REASSOC]
        return values

    panels = {
        chip: {case: marks(case, chip) for case in results.cases(CASES, chip) if case != FRAME}
        for chip in chips
    }
    title = f"{what} per kernel (static counts, not timings; log scale)"
    return dot_plot(title, case_names(CASES), panels, LEGEND)


def time_chart(results: Results, chips: Sequence[str]) -> str:
    panels: Panels = {chip: {} for chip in chips}
    rows = (WARP, *LIBRARIES, HAND)
    for contender in rows:
        mark = LIBRARY if contender in LIBRARIES else contender
        for chip in chips:
            if build := results.builds.get((chip, contender)):
                panels[chip][contender] = {mark: round(build.seconds, 2)}
    return dot_plot("CPU seconds to compile the file of cases (log scale)", rows, panels, {})


def all_charts(results: Results, chips: Sequence[str]) -> dict[str, str]:
    return {
        "instructions.svg": count_chart(results, chips, "Instructions", lambda c: c.instructions),
        "cross-lane.svg": count_chart(
            results, chips, "Cross-lane instructions", lambda c: c.cross_lane
        ),
        "registers.svg": count_chart(results, chips, "Registers", lambda c: c.registers),
        "compile-time.svg": time_chart(results, chips),
    }
