import re
import sys
from pathlib import Path

mode, first, second = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
if mode == "ops":
    documented = set(re.findall(r"^#+ `(warp\.[\w.]+)`", first.read_text(), re.MULTILINE))
    stored = set(re.findall(r"warp\.[\w.]+", second.read_text()))
    assert documented, "the reference should list the ops"
    assert documented <= stored, f"in no stored file: {sorted(documented - stored)}"
else:
    # Section 7 holds a dialect's version. It has one byte here; numbers are stored as 2n + 1.
    version_1, version_63 = b"\x07\x03\x03", b"\x07\x03\x7f"
    data = first.read_bytes()
    assert version_1 in data
    second.write_bytes(data.replace(version_1, version_63, 1))
