"""Finds Python code in a `with` block that a trace would silently get wrong.

Python runs the block once, whatever the kernel will do. So a `return` in it, or a name that it
binds anew, cannot mean what it seems to.
"""

import itertools
import linecache
import re
from types import CodeType, FrameType, FunctionType
from typing import Any

from ._errors import PACKAGE_FOLDER, Location, misuse
from ._scalars import Deferred, plain
from ._trace import Value

_GENERATOR_FLAG = 0x20
_MAX_ITEMS = 4096
_JUMP_WORD = re.compile(r"\b(?:return|break|continue)\b")
_NEVER_FALLS_THROUGH = ("RETURN_", "RAISE_", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")


def frames_of_with(frame: FrameType) -> list[FrameType]:
    """`frame`, and if it is a `contextlib.contextmanager`, that of the `with` which uses it."""
    frames = [frame]
    while frame.f_code.co_flags & _GENERATOR_FLAG and (manager := frame.f_back):
        if manager.f_globals.get("__name__") != "contextlib" or not manager.f_back:
            break
        frame = manager.f_back
        frames.append(frame)
    return frames


class Watch:
    """Compares the frame of a `with` statement before and after its block."""

    def __init__(self, frame: FrameType) -> None:
        self.frame = frame
        self.line = frame.f_lineno
        self.start = frame.f_lasti
        is_ours = frame.f_code.co_filename.startswith(PACKAGE_FOLDER)
        self.before: dict[str, Any] | None = None if is_ours else dict(frame.f_locals)
        self.items = {
            name: thing.copy()
            for name, thing in (self.before or {}).items()
            if type(thing) in (list, dict) and len(thing) <= _MAX_ITEMS and name[:2] != "__"
        }

    def check(self, frame: FrameType, loops: bool, test: object) -> None:
        """`test` is the condition of a `while_`."""
        # Through an ExitStack, the block is not the text of one statement.
        if self.before is None or frame is not self.frame:
            return
        self._check_jumps()
        after = frame.f_locals
        for name, old in self.before.items():
            new = after.get(name, old)
            if new is old:
                if name in self.items:
                    self._check_items(name, new, loops)
            elif _is_data(new if old is None else old) and self._is_misread(name, new, loops, test):
                raise misuse(
                    f"this block binds '{name}' anew, which Python does once while it traces, not "
                    f"each time the kernel runs the block; declare '{name} = mw.var(...)' before "
                    f"it and assign '{name}.value', or use another name",
                    at=Location(frame.f_code.co_filename, self.line, 0),
                )

    def _check_items(self, name: str, now: Any, loops: bool) -> None:
        before = self.items[name]
        if isinstance(before, dict):
            pairs = [(old, now.get(key, old)) for key, old in before.items()]
        else:
            pairs = list(zip(before, now, strict=False))
        for old, new in pairs:
            if new is old or not _is_data(old):
                continue
            # Python's numbers may only hold the places in a list that each trip fills.
            carries = loops and isinstance(old, Value) and not _has_ended(old)
            code = self.frame.f_code
            if carries or (not _has_ended(new) and _is_read(code, name, set(), self.frame.f_lasti)):
                raise misuse(
                    f"this block replaces an item of '{name}', which Python does once while it "
                    f"traces, not each time the kernel runs the block; make each item an "
                    f"'mw.var(...)', or make '{name}' inside the block",
                    at=Location(code.co_filename, self.line, 0),
                )

    def _is_misread(self, name: str, new: object, loops: bool, test: object) -> bool:
        assert self.before
        code, end = self.frame.f_code, self.frame.f_lasti
        readers = {key for key, thing in self.before.items() if self._captures(thing, name)}
        repeats = loops and not _has_ended(self.before[name])
        if repeats and (
            self._captures(test, name) or _is_read(code, name, readers, self.start, end)
        ):
            return True
        # A value whose region has ended gives its own error when it is used.
        return not _has_ended(new) and _is_read(code, name, readers, end)

    def _captures(self, thing: object, name: str) -> bool:
        """Whether `thing` is a function that reads this frame's `name`."""
        if not isinstance(thing, FunctionType):
            return False
        if thing.__globals__ is self.frame.f_locals:
            return name in thing.__code__.co_names
        own = self.frame.f_code
        return name in thing.__code__.co_freevars and name in own.co_cellvars + own.co_freevars

    def _check_jumps(self) -> None:
        file = self.frame.f_code.co_filename
        lines = linecache.getlines(file, self.frame.f_globals)
        line = _find_jump_in_text(lines, self.line) if lines else _find_jump_in_code(self.frame)
        if line:
            raise misuse(
                "'return', 'break' and 'continue' cannot leave the block of a kernel's branch or "
                "loop; put the code that they skip under 'mw.if_' or 'mw.else_', or loop with "
                "'mw.while_'",
                at=Location(file, line, 0),
            )


def _is_data(thing: object) -> bool:
    if isinstance(thing, tuple | list):
        return any(map(_is_data, thing[:64]))
    return isinstance(thing, Deferred) or isinstance(plain(thing), (Value, int, float, str))


def _has_ended(thing: Any) -> bool:
    if isinstance(thing, tuple | list):
        return bool(thing) and all(map(_has_ended, thing[:64]))
    return isinstance(thing, Value | Deferred) and not thing._scope.is_open  # type: ignore[union-attr]


def _is_read(
    code: CodeType, name: str, readers: set[str], start: int, end: int | None = None
) -> bool:
    """Whether some path from `start`, and before `end`, reads `name` before it binds it.

    To mention one of the functions that `readers` names is to read it.
    """
    import dis

    steps = list(dis.get_instructions(code))
    numbers = {step.offset: number for number, step in enumerate(steps)}
    waiting, seen = [sum(step.offset <= start for step in steps)], set()
    while waiting:
        number = waiting.pop()
        if number in seen or number == len(steps) or (end and steps[number].offset > end):
            continue
        seen.add(number)
        step = steps[number]
        # An instruction like STORE_FAST_LOAD_FAST does two things to two names.
        verbs = re.findall(r"(LOAD|STORE|DELETE)_(?:FAST|NAME|DEREF|CLOSURE)", step.opname)
        names = step.argval if len(verbs) > 1 else [step.argval]
        verb = next((verb for verb, each in zip(verbs, names, strict=False) if each == name), None)
        if verb == "LOAD" and step.opname != "LOAD_FAST_AND_CLEAR":
            return True
        if any(
            does == "LOAD" and each in readers for does, each in zip(verbs, names, strict=False)
        ):
            return True
        if verb in (None, "LOAD"):
            if step.opcode in dis.hasjrel:
                waiting.append(numbers[step.argval])
            if not step.opname.startswith(_NEVER_FALLS_THROUGH):
                waiting.append(number + 1)
    return False


def _find_jump_in_text(lines: list[str], first: int) -> int | None:
    """The line of a statement that jumps out of the `with` on line `first`."""
    # Parsing is slow, and the file's next definition is past the end of the block.
    for number, line in enumerate(itertools.islice(lines, first - 1, None)):
        if _JUMP_WORD.search(line):
            break
        if number and line.startswith(("def ", "class ", "@")):
            return None
    else:
        return None
    return _jumps_by_line("".join(lines)).get(first)


_parsed: dict[str, dict[int, int]] = {}


def _jumps_by_line(source: str) -> dict[int, int]:
    """For the lines of each `with` header, the line of a statement that jumps out of it."""
    if source in _parsed:
        return _parsed[source]
    import ast

    jumps: dict[int, int] = {}

    def visit(node: ast.AST, left_by_return: list[range], left_by_break: list[range]) -> None:
        if isinstance(node, ast.Return | ast.Break | ast.Continue):
            for header in left_by_return if isinstance(node, ast.Return) else left_by_break:
                jumps.update(dict.fromkeys(header, node.lineno))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            left_by_return, left_by_break = [], []
        elif isinstance(node, ast.For | ast.While):
            left_by_break = []
        elif isinstance(node, ast.With):
            header = range(node.lineno, (node.items[-1].context_expr.end_lineno or 0) + 1)
            left_by_return, left_by_break = [*left_by_return, header], [*left_by_break, header]
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                visit(child, left_by_return, left_by_break)

    try:
        visit(ast.parse(source), [], [])
    except SyntaxError:
        # A notebook's cell may hold more than Python.
        jumps.clear()
    _parsed.clear()
    _parsed[source] = jumps
    return jumps


def _find_jump_in_code(frame: FrameType) -> int | None:
    """For code without source text: a jump leaves a trace just before the call of `__exit__`."""
    import dis

    steps = [step for step in dis.get_instructions(frame.f_code) if step.offset < frame.f_lasti]
    while steps and steps[-1].opname in ("LOAD_CONST", "PRECALL", "CALL"):
        steps.pop()
    place = steps[-1].positions if steps else None
    if not place or not place.lineno:
        return None
    # A jump's NOP is all that is left of its line. So is that of `pass`, but it is narrower.
    is_alone = not any(
        step.positions and step.positions.lineno == place.lineno for step in steps[:-1]
    )
    is_wide = (place.end_col_offset or 0) - (place.col_offset or 0) > len("pass")
    is_jump = steps[-1].opname == "SWAP" or (steps[-1].opname == "NOP" and is_alone and is_wide)
    return place.lineno if is_jump else None
