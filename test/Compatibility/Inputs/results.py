"""Runs stored copies of the kernel `every_op` and compares each row with its definition."""

import operator
import subprocess
import sys
from functools import reduce

THREADS = range(64)
DATA = [(thread * thread * 7 + thread * 3) % 11 - 4 for thread in THREADS]


def unsigned(value):
    return value % 2**32


def run_of(thread, size):
    return range(thread - thread % size, thread - thread % size + size)


def values(threads):
    return [DATA[thread] for thread in threads]


def expect(thread, width):
    """Yields what `thread` writes to each row."""
    warp, tile, pair = (run_of(thread, size) for size in (width, 8, 2))
    lane, own = thread % width, DATA[thread]

    for source in (lane ^ 3, lane - 3, lane + 3, 3, (lane + 3) % width):
        yield DATA[warp[source]] if 0 <= source < width else own
    yield DATA[thread + 3] if thread + 3 in tile else thread
    yield DATA[tile[0]]
    yield width + 3

    row = values(tile)
    yield from (sum(row), reduce(operator.mul, row))
    yield from (min(row, key=unsigned), min(row), max(row, key=unsigned), max(row))
    yield from (reduce(bitwise, row) for bitwise in (operator.and_, operator.or_, operator.xor))
    yield from (min(row), max(row)) * 2
    yield sum(values(warp))
    heads = [other for other in warp if DATA[other] > 0]
    yield DATA[min((head for head in heads if head > thread), default=warp.stop) - 1]
    start = max((head for head in heads if head <= thread), default=warp.start)
    yield sum(DATA[start : thread + 1])
    yield from (3 + sum(DATA[warp.start : thread]), sum(values(warp)))
    for key in (int, unsigned, float):
        keys = {other: key(DATA[other]) for other in tile}
        for falling in (False, True):
            yield sorted(tile, key=keys.get, reverse=falling)[thread % 8]

    yield from (vote(value > 0 for value in values(pair)) for vote in (all, any))
    ballot = {position for position, value in enumerate(row) if value > 0}
    peers = {position for position, value in enumerate(row) if value == own}
    yield sum(2**position for position in ballot)
    yield from (min(peers), 3 in ballot, len(ballot & {0, 1, 2}))
    yield from map(len, (ballot & peers, ballot | peers, ballot ^ peers, ballot - peers))

    group = [other for other in warp if DATA[other] == own]
    yield from (group.index(thread), len(group), group[0] == thread, thread % 8)
    yield thread if thread % 2 else DATA[thread ^ 2]
    for whole in (warp, tile):
        yield sum(value for value in values(whole) if value > 0) if own > 0 else own
    yield from (sum(DATA), sum(DATA[: thread + 1]), DATA[0], max(DATA) > 0)


for path in sys.argv[1:]:
    for width in (32, 64):
        rows = list(zip(*(expect(thread, width) for thread in THREADS), strict=True))
        command = ["warp-run", path, "--width", str(width), "--print", "1"]
        command += ["--arg", "64xi32=" + ",".join(map(str, DATA))]
        command += ["--arg", f"{len(rows)}x64xi32=0"]
        printed = [int(word) for word in subprocess.check_output(command).split()]
        for index, row in enumerate(rows):
            actual = tuple(printed[64 * index : 64 * index + 64])
            assert actual == row, f"{path} at {width} lanes, row {index}: {actual} != {row}"
print(f"{len(sys.argv[1:])} files agree")
