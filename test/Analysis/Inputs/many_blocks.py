"""Prints a function of many like `cf` steps: many_blocks.py SHAPE COUNT."""

import sys

STEPS = {
    "exits": "cf.cond_br %p, ^return{this}, ^step{next}\n^return{this}:\nreturn",
    "diamonds": """cf.cond_br %p, ^then{this}, ^step{next}
^then{this}:
warp.sync %w : !warp.lanes<all>
cf.br ^step{next}""",
    "loops": "cf.cond_br %p, ^step{this}, ^step{next}",
}

shape, count = sys.argv[1], int(sys.argv[2])
print("func.func @f(%w: !warp.lanes<all>, %p: i1 {warp.uniform}) {\ncf.br ^step0")
for i in range(count):
    print(f"^step{i}:", STEPS[shape].format(this=i, next=i + 1), sep="\n")
print(f"^step{count}:\nwarp.sync %w : !warp.lanes<all>\nreturn\n}}")
