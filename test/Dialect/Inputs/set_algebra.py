"""Compares the parser's and the printer's lane sets with Python's."""

import random
import re
import subprocess

NAMES = ["all", "even", "odd", "low_half", "high_half", "lane0", "not_lane0"]


def lanes(expression, width):
    every = frozenset(range(width))
    scope = {
        "all": every,
        "even": frozenset(range(0, width, 2)),
        "odd": frozenset(range(1, width, 2)),
        "low_half": frozenset(range(width // 2)),
        "high_half": frozenset(range(width // 2, width)),
        "lane0": frozenset({0}),
        "not_lane0": every - {0},
        "and_": frozenset.intersection,
        "or_": frozenset.union,
        "not_": every.difference,
    }
    return eval(re.sub(r"\b(and|or|not)\(", r"\1_(", expression), scope)


def meaning(expression):
    return lanes(expression, 32), lanes(expression, 64)


def generate(rng, depth):
    if depth == 0:
        return rng.choice(NAMES)
    operator = rng.choice(["and", "or", "not"])
    count = 1 if operator == "not" else rng.choice([2, 2, 3])
    return f"{operator}({', '.join(generate(rng, rng.randrange(depth)) for _ in range(count))})"


rng = random.Random(1)
written = [text for text in (generate(rng, 4) for _ in range(500)) if lanes(text, 64)]
# Unions of the smallest sets reach those that chance may miss.
atoms = ["lane0", *(f"and({a}, {b}, not_lane0)" for a in NAMES[1:3] for b in NAMES[3:5])]
written += [
    f"or({', '.join(atom for i, atom in enumerate(atoms * 2) if chosen >> i % 5 & 1)})"
    for chosen in range(1, 32)
]
source = "".join(f"func.func private @f{i}(!warp.lanes<{x}>)\n" for i, x in enumerate(written))
output = subprocess.run(["warp-opt"], input=source, text=True, capture_output=True, check=True)
printed = re.findall(r"!warp.lanes<(.*)>", output.stdout)

spellings = {}
for before, after in zip(written, printed, strict=True):
    assert meaning(before) == meaning(after), (before, after)
    assert spellings.setdefault(meaning(after), after) == after, (before, after)
assert len(spellings) == 31, "the sample should reach every portable set"
