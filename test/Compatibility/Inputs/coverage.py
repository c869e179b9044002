"""Fails unless the stored files use every op, type, attribute and keyword of the dialect.

usage: coverage.py RECORDS_JSON STORED_FILE...
"""

import json
import re
import subprocess
import sys
from pathlib import Path

records = json.loads(Path(sys.argv[1]).read_text())
stored = [Path(path) for path in sys.argv[2:]]


def own(base, field):
    found = [records[name] for name in records["!instanceof"][base]]
    return [record for record in found if record[field]["def"] == "Warp_Dialect"]


wanted = {f'"warp.{op["opName"]}"(' for op in own("Op", "opDialect")}
wanted |= {f"!warp.{kind['mnemonic']}" for kind in own("TypeDef", "dialect")}
for attribute in own("AttrDef", "dialect"):
    prefix = f"#warp.{attribute['mnemonic']}<"
    cases = records[attribute["enum"]["def"]]["enumerants"] if "enum" in attribute else []
    wanted |= {prefix, *(f"{prefix}{records[case['def']]['str']}>" for case in cases)}

for suffix in (".mlir", ".mlirbc"):
    text = "".join(
        subprocess.check_output(["warp-opt", "--mlir-print-op-generic", path], text=True)
        for path in stored
        if path.suffix == suffix
    )
    if missing := sorted(name.strip('"(') for name in wanted if name not in text):
        sys.exit(f"in no stored {suffix} file: {', '.join(missing)}")

declarations = records["Warp_Dialect"]["extraClassDeclaration"]
newest = int(re.search(r"formatVersion = (\d+)", declarations)[1])
for version in range(1, newest + 1):
    for suffix in (".mlir", ".mlirbc"):
        if not any(re.fullmatch(rf"version-{version}(-.*)?{suffix}", path.name) for path in stored):
            sys.exit(f"version {version} has no stored {suffix} file")
print(f"{len(wanted)} names in {newest} versions")
