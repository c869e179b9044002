"""Starts the tools that mlir_warp brings. It stands apart, so that a tool need not import that."""

import os
import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    """Becomes the tool that this script is named after."""
    # Python ignores these, and the tool would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    name = os.path.basename(os.path.realpath(sys.argv[0]))
    tool = os.path.join(os.path.dirname(__file__), "mlir_warp", "bin", name)
    os.execv(tool, [tool, *sys.argv[1:]])
