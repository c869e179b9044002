# Talks to the server as an editor does: framed JSON-RPC over its standard streams.
#
# RUN: %python %s %root

import json
import re
import subprocess
import sys
from pathlib import Path

URI = "file:///project/kernel.mlir"
server = subprocess.Popen(
    ["warp-lsp-server", "--log=error"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
)


def send(method, params, **identity):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **identity}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive():
    length = int(server.stdout.readline().removeprefix(b"Content-Length:"))
    assert server.stdout.readline() == b"\r\n"
    return json.loads(server.stdout.read(length))


def request(method, params):
    send(method, params, id=1)
    return receive()["result"]


def ask_at(method, line, character):
    position = {"line": line, "character": character}
    return request(f"textDocument/{method}", {"textDocument": {"uri": URI}, "position": position})


def published():
    message = receive()
    assert message["method"] == "textDocument/publishDiagnostics", message
    return message["params"]["diagnostics"]


def edit(text):
    change = {"textDocument": {"uri": URI, "version": 2}, "contentChanges": [{"text": text}]}
    send("textDocument/didChange", change)
    return published()


def rules(diagnostics):
    """The line and the rule id, or else the message, of each."""
    return sorted(
        (found["range"]["start"]["line"], re.sub(r".*\[(\w+)\]$", r"\1", found["message"]))
        for found in diagnostics
    )


GUARDED = """\
func.func @guarded(%w: !warp.lanes<all>, %p: i1) {
  scf.if %p {
    warp.sync %w : !warp.lanes<all>
  }
  return
}
"""
ABSENT_SOURCE = """\
func.func @absent(%e: !warp.lanes<even>, %v: i32) {
  %x = warp.shuffle xor %e, %v, %v : !warp.lanes<even>, i32
  return
}
"""
UNTYPED = """\
gpu.module @m {
  gpu.func @k(%v: i32) kernel {
    %x, %valid = gpu.shuffle xor %v, %v, %v : i32
    gpu.return
  }
}
"""

assert request("initialize", {"capabilities": {}})["capabilities"]["hoverProvider"]
document = {"uri": URI, "languageId": "mlir", "version": 1, "text": GUARDED}
send("textDocument/didOpen", {"textDocument": document})

# An error of --warp-check, with its notes. Navigation still works.
(error,) = published()
assert rules([error]) == [(2, "uniform")] and error["severity"] == 1, error
notes = {note["message"]: note["location"] for note in error["relatedInformation"]}
assert notes["they leave at this branch"]["range"]["start"]["line"] == 1, notes
assert notes["they leave at this branch"]["uri"] == URI
assert ask_at("definition", 2, 15)[0]["range"]["start"] == {"line": 0, "character": 19}
assert "!warp.lanes<all>" in ask_at("hover", 2, 15)["contents"]["value"]
edit(GUARDED.partition("sync")[0])
assert "reduce" in {item["label"] for item in ask_at("completion", 2, 9)["items"]}

# It follows the text, also as Windows saves it, and past a marker between modules.
assert edit(GUARDED.replace("%p: i1", "%p: i1 {warp.uniform}")) == []
assert rules(edit("\ufeff" + GUARDED.replace("\n", "\r\n"))) == [(2, "uniform")]
assert rules(edit(f"{GUARDED}// -----\n{GUARDED}")) == [(2, "uniform"), (9, "uniform")]
(warning,) = edit(UNTYPED)
assert rules([warning]) == [(2, "untyped")] and warning["severity"] == 2, warning

# A verifier's error in one function does not hide the checker's in another, or cause one.
assert rules(edit(GUARDED + ABSENT_SOURCE)) == [(2, "uniform"), (7, "source")]
call = "  %true = arith.constant true\n  call @guarded(%e, %true) : (!warp.lanes<even>, i1) -> ()\n"
helper = GUARDED.replace("func @", "func private @").replace("all", "even")
assert rules(edit(helper + ABSENT_SOURCE.replace("  return", call + "  return"))) == [(7, "source")]

# Nor does a wrong call, launch or name, which only the whole module's verifier finds.
OTHER = "func.func @other(%n: index) {{\n  {}\n  return\n}}\n"
missing = OTHER.format("call @missing() : () -> ()")
launch = OTHER.format("gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)")
for wrong, lines in [
    (missing, {7}),
    (missing + missing.replace("other", "another"), {7, 11}),
    (launch, {7}),
    (OTHER.format("") * 2, {10}),
]:
    text = f"module attributes {{gpu.container_module}} {{ {GUARDED}{wrong}}}"
    checked, (line, _) = rules(edit(text))
    assert checked == (2, "uniform") and line in lines, text
for count, is_checked in [(16, True), (17, False)]:
    callers = "".join(
        missing.replace("other", f"f{n}").replace("missing", f"g{n}") for n in range(count)
    )
    assert ((2, "uniform") in rules(edit(GUARDED + callers))) == is_checked

# A front end's locations do not move an error from its op.
for location in ['loc("/project/kernel.py":30:4)', "loc(unknown)"]:
    text = GUARDED.replace("lanes<all>\n", f"lanes<all> {location}\n")
    assert rules(edit(text)) == [(2, "uniform")]

# Every rule's failing example shows the errors that the manual marks.
seen = set()
manual = Path(sys.argv[1], "docs/rules.md").read_text()
for example in re.findall(r"^```mlir\n(.*?)^```", manual, re.DOTALL | re.MULTILINE):
    marked = [
        (number, match[1])
        for number, line in enumerate(example.splitlines())
        if (match := re.search(r"// error: \[(\w+)\]$", line))
    ]
    assert rules(found for found in edit(example) if found["severity"] == 1) == marked, example
    seen.update(rule for _, rule in marked)
assert len(seen) >= 9, seen

# The server outlives each state of typing a file, and input past the limits.
for length in range(1, len(GUARDED) - 1, 7):
    assert edit(GUARDED[:length]), GUARDED[:length]
assert rules(edit("module {\n" * 100_000)) == [(512, "brackets nest deeper than the limit of 512")]

assert request("shutdown", None) is None
send("exit", None)
assert server.wait() == 0
