# The tables and charts of docs/performance.md show the recorded figures.
#
# RUN: %python %s

from warp_bench import page, results

for path, text in page.render(results.load()).items():
    assert path.read_text() == text, f"{path} is stale; run './dev bench --record'"
