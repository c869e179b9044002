"""The parts of bench.py and count.py. docs/performance.md gives the method."""
