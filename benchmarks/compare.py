"""Prints our instruction counts beside the best library's, and fails if one is higher."""

import argparse
import csv
from pathlib import Path

from count import CountError, read_source, run_main

HERE = Path(__file__).parent


def read_best_counts(table: Path) -> dict[tuple[str, str], tuple[int, str]]:
    """Maps (case, chip) to the lowest count and the library that has it."""
    lines = [line for line in table.read_text().splitlines() if not line.startswith("#")]
    best: dict[tuple[str, str], tuple[int, str]] = {}
    for row in csv.DictReader(lines, delimiter="\t"):
        key, entry = (row["case"], row["chip"]), (int(row["count"]), row["library"])
        best[key] = min(entry, best.get(key, entry))
    return best


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    best = read_best_counts(HERE / "libraries.tsv")
    chips = {chip for _, chip in best}
    ours = {chip: read_source(HERE / "collectives.mlir", chip) for chip in chips}

    print(f"{'case':<11}{'chip':<9}warp  best library")
    longer = []
    for (case, chip), (count, library) in best.items():
        code = ours[chip][case]
        print(f"{case:<11}{chip:<9}{len(code):>4}  {count:>4} {library}")
        if len(code) > count:
            longer.append("\n  ".join([f"{case} on {chip} is longer than in {library}:", *code]))
    if longer:
        raise CountError("\n".join(longer))


if __name__ == "__main__":
    run_main(main)
