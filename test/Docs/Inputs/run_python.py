"""Runs the `python` and `pycon` blocks of a page, in order and in one namespace.

usage: run_python.py PAGE
"""

import doctest
import re
import sys
import traceback
from pathlib import Path

from run_examples import blocks

page = Path(sys.argv[1])
names = {"__name__": "__main__"}
runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
for line, language, body in blocks(page.read_text()):
    if language == "python":
        named = re.match(r"# ([\w-]+\.py)\n", body)
        path = Path(named[1] if named else f"line{line}.py")
        path.write_text(body)
        try:
            exec(compile(body, path, "exec"), names)
        except Exception:
            sys.exit(f"line {line}: {traceback.format_exc()}")
    elif language == "pycon":
        test = doctest.DocTestParser().get_doctest(body, {}, page.name, str(page), line)
        test.globs = names
        if not test.examples:
            sys.exit(f"line {line}: a pycon block needs a '>>> '")
        runner.run(test, clear_globs=False)
sys.exit(runner.failures > 0)
