"""Branches, loops, and the variables that carry values through them."""

import sys
from collections.abc import Callable, Sequence
from types import CodeType, FrameType
from typing import Any, Generic, NoReturn, Self, TypeVar

from ._errors import misuse
from ._hazards import Watch, frames_of_with
from ._scalars import (
    Arithmetic,
    Deferred,
    Integer,
    Operand,
    binary,
    i1,
    index,
    plain,
)
from ._trace import Scope, Value, as_class, current, describe, innermost

T = TypeVar("T", bound=Value)
R = TypeVar("R")
Condition = i1 | Deferred[i1] | bool
Bound = Integer | Deferred[Integer] | int


def _update(symbol: str) -> Callable[[Any, Operand], Any]:
    def update(self: "Var[Any]", other: Operand) -> "Var[Any]":
        self._assign(binary(symbol, self.value, other))
        return self

    return update


class _Declaration:
    """What stands for a variable in the tables of the scopes."""

    def __init__(self, cls: type[Value], scope: Scope) -> None:
        self.type, self.scope = cls, scope


class Var(Arithmetic, Deferred[T]):
    """A variable of each thread: assign `.value`, or use `+=` and its kin.

    It needs no memory, but becomes results and arguments of the branches and loops that assign it.
    """

    __slots__ = ("_class", "_declaration", "_last_store", "_scope")
    __array_ufunc__ = None

    def __init__(self, initial: T | Deferred[T]) -> None:
        value = plain(initial)
        if not isinstance(value, Value):
            raise misuse(
                f"a variable needs a type, as in 'mw.var(mw.f32(0))', not {describe(value)}"
            )
        self._class = type(value)
        self._last_store: tuple[CodeType, int, int] | None = None
        self._scope = current()
        self._scope.use(value)
        self._declaration = _Declaration(self._class, self._scope)
        self._scope.assign(self._declaration, value, self._scope)

    def _visible_scope(self) -> Scope:
        scope = current()
        if self._scope.routine is not scope.routine or not self._scope.is_open:
            raise misuse("this variable is used outside the region that declared it")
        return scope

    @property
    def value(self) -> T:
        return self._visible_scope().look_up(self._declaration)  # type: ignore[return-value]

    @value.setter
    def value(self, value: T | Deferred[T] | float) -> None:
        frame = sys._getframe(1)
        if isinstance(value, Var):
            value._check_unchanged(frame)
        self._assign(value)
        self._last_store = frame.f_code, frame.f_lineno, frame.f_lasti

    def _check_unchanged(self, frame: FrameType) -> None:
        """In `a.value, b.value = b, a`, the second store would read the new `a`."""
        if self._last_store:
            code, line, offset = self._last_store
            if code is frame.f_code and offset < frame.f_lasti and line == frame.f_lineno:
                raise misuse(
                    "this line assigns a variable and then stores it, which gives its new value; "
                    "write '.value' on the right too, as in 'a.value, b.value = b.value, a.value'"
                )

    def _assign(self, value: object) -> None:
        scope = self._visible_scope()
        accepted: Any = value if type(value) is self._class else self._class._accept(plain(value))
        if type(accepted) is not self._class:
            raise misuse(f"expected {self._class.__name__}, but got {describe(accepted)}")
        scope.use(accepted)
        scope.assign(self._declaration, accepted, self._scope)

    __iadd__, __isub__, __imul__, __itruediv__ = map(_update, "+-*/")
    __ifloordiv__, __imod__, __ilshift__, __irshift__ = map(_update, ("//", "%", "<<", ">>"))
    __iand__, __ior__, __ixor__ = map(_update, "&|^")

    def __ipow__(self, exponent: object) -> Self:
        self._assign(self**exponent)
        return self

    def __copy__(self) -> "Var[T]":
        return Var(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __index__(self) -> NoReturn:
        raise self.value._refuse_number()

    def __repr__(self) -> str:
        return f"<variable of type {self._class.__name__}>"


def var(initial: T | Deferred[T]) -> Var[T]:
    """Declares a variable that has the type of `initial`."""
    return Var(initial)


class Construct(Generic[R]):
    """The `with` block of one region. Python runs it once, to build that region."""

    _loops = False
    # What a loop runs before each trip.
    _test: Callable[[], Condition] | None = None

    def __init__(self) -> None:
        self._outer = innermost()
        self._location = self._outer.routine.locate()
        self._is_used = False
        self._outer.routine.unentered[self] = self._location

    def _new_scope(self, parent: Scope | None = None) -> Scope:
        return Scope(self._outer.routine, parent or self._outer, self._location, self._loops)

    def _begin(self) -> R:
        """Sets `_inner`, and gives what follows `as`."""
        raise NotImplementedError

    def _end(self) -> None:
        raise NotImplementedError

    def __enter__(self) -> R:
        if self._is_used or innermost() is not self._outer:
            raise misuse("a block is entered once, and in the region where it was made")
        self._is_used = True
        del self._outer.routine.unentered[self]
        given = self._begin()
        self._inner: Scope
        self._inner.open()
        self._watches = [Watch(frame) for frame in frames_of_with(sys._getframe(1))]
        return given

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        watches = vars(self).pop("_watches", None)
        if watches is None:
            raise misuse("this block is not open")
        self._inner.close(failed=kind is not None)
        if kind is None:
            for watch, frame in zip(watches, frames_of_with(sys._getframe(1)), strict=False):
                watch.check(frame, self._loops, self._test)
            self._end()

    def __iter__(self) -> NoReturn:
        raise misuse("this is the block of a 'with' statement, as in 'with mw.for_(n) as i:'")

    __bool__ = __iter__


def assigned_in(*scopes: Scope | None) -> list[Any]:
    return list({variable: None for scope in scopes if scope for variable in scope.assigned})


def take_results(outer: Scope, variables: Sequence[Any], results: Sequence[Value]) -> None:
    for variable, result in zip(variables, results, strict=True):
        outer.assign(variable, result, variable.scope)


class _If(Construct[None]):
    def __init__(self, condition: Condition) -> None:
        tested = plain(condition)
        if not isinstance(tested, i1 | bool):
            raise misuse(f"a condition is a truth value such as 'x != 0', not {describe(tested)}")
        self._condition = i1._accept(tested)
        self.otherwise: Scope | None = None
        super().__init__()

    def _begin(self) -> None:
        current().use(self._condition)
        self._inner = self._new_scope()

    def _end(self) -> None:
        self._outer.pending = self

    def __call__(self) -> None:
        variables = assigned_in(self._inner, self.otherwise)
        if variables and not self.otherwise:
            self.otherwise = self._new_scope()
        branches = self._inner, self.otherwise
        for branch in filter(None, branches):
            branch.terminate("scf.yield", [branch.look_up(each) for each in variables])
        types = [each.type for each in variables]
        results = self._outer.append(
            "scf.if", (self._condition,), types, {}, branches, self._location
        )
        take_results(self._outer, variables, results)


class _Else(Construct[None]):
    def _begin(self) -> None:
        first = self._outer.pending
        if not isinstance(first, _If):
            raise misuse("'mw.else_' must directly follow the block of an 'mw.if_'")
        self._first, self._outer.pending = first, None
        self._inner = first.otherwise = self._new_scope()

    def _end(self) -> None:
        self._first()


def if_(condition: Condition) -> Construct[None]:
    """A block that the threads run whose `condition` is true."""
    return _If(condition)


def else_() -> Construct[None]:
    """The block that the other threads run. It directly follows that of an `if_`."""
    return _Else()


def _drop_unassigned(loop: Scope, kept: Sequence[Any], first_position: int) -> None:
    """A variable that the loop only reads needs no argument."""
    assert loop.carried is not None
    keep = dict.fromkeys(kept)
    for position, (variable, before) in reversed(list(enumerate(loop.carried.items()))):
        if variable not in keep:
            loop.block.replace_argument(first_position + position, before._raw)


def _carried(loop: Scope, variables: Sequence[Any]) -> dict[Any, Value]:
    """The variables in the order of the loop's arguments, with their values before it."""
    assert loop.carried is not None
    wanted = dict.fromkeys(variables)
    return {variable: before for variable, before in loop.carried.items() if variable in wanted}


class _For(Construct[index]):
    _loops = True

    def __init__(self, bounds: Sequence[Bound]) -> None:
        given = [plain(each) for each in bounds]
        if not all(isinstance(each, Integer | int) for each in given):
            raise misuse(f"a loop's bounds are integers, not {', '.join(map(describe, given))}")
        if isinstance(given[2], int) and given[2] <= 0:
            raise misuse("a loop's step must be positive")
        self._bounds = [each if type(each) is index else index(each) for each in given]
        super().__init__()

    def _begin(self) -> index:
        for bound in self._bounds:
            current().use(bound)
        self._inner = self._new_scope()
        counter = self._inner.add_argument(index)
        counter._is_natural = self._bounds[0]._is_natural
        return counter

    def _end(self) -> None:
        body = self._inner
        carried = _carried(body, assigned_in(body))
        body.terminate("scf.yield", [body.look_up(each) for each in carried])
        _drop_unassigned(body, list(carried), first_position=1)
        operands = [*self._bounds, *carried.values()]
        types = [each.type for each in carried]
        results = self._outer.append("scf.for", operands, types, {}, [body], self._location)
        take_results(self._outer, list(carried), results)


def for_(start: Bound, stop: Bound | None = None, step: Bound = 1) -> Construct[index]:
    """A loop over what `range` would give, with a positive step. `as` names the counter."""
    return _For((0, start, step) if stop is None else (start, stop, step))


class _While(Construct[None]):
    _loops = True
    _test: Callable[[], Condition]

    def __init__(self, condition: Callable[[], Condition]) -> None:
        if not callable(condition):
            raise misuse("the condition is tested before every trip, so write 'lambda: condition'")
        self._test = condition
        super().__init__()

    def _begin(self) -> None:
        current()
        self._head = self._new_scope()
        self._head.open()
        try:
            self._condition = i1._accept(self._test())
            current().use(self._condition)
        except BaseException:
            self._head.close(failed=True)
            raise
        self._head.close()
        self._inner = self._new_scope(parent=self._head)

    def _end(self) -> None:
        head, body = self._head, self._inner
        variables = [each for each in assigned_in(head, body) if each.scope is not head]
        for variable in variables:
            body.look_up(variable)
        initial, forwarded = _carried(head, variables), _carried(body, variables)
        head.terminate("scf.condition", [self._condition, *forwarded.values()])
        body.terminate("scf.yield", [body.look_up(each) for each in initial])
        _drop_unassigned(body, variables, first_position=0)
        _drop_unassigned(head, variables, first_position=0)
        types = [each.type for each in forwarded]
        operands = list(initial.values())
        results = self._outer.append("scf.while", operands, types, {}, [head, body], self._location)
        take_results(self._outer, list(forwarded), results)


def while_(condition: Callable[[], Condition]) -> Construct[None]:
    """A loop that runs while `condition()` is true."""
    return _While(condition)


class Region(Construct["Region"]):
    """A region with arguments, for an op that `mlir_warp.ops` then builds."""

    def __init__(self, *types: type[Value]) -> None:
        self._types = [as_class(each) for each in types]
        self.arguments: tuple[Any, ...] = ()
        self._is_complete = False
        super().__init__()

    def _begin(self) -> Self:
        current()
        self._inner = self._new_scope()
        self._inner.hides_variables = True
        self.arguments = tuple(self._inner.add_argument(cls) for cls in self._types)
        return self

    def _end(self) -> None:
        self._is_complete = True

    def _take(self, scope: Scope) -> Scope:
        if not self._is_complete or scope is not self._outer:
            raise misuse("a region goes to one op, after its block and beside it")
        self._is_complete = False
        return self._inner
