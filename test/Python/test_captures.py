"""A kernel follows the Python values that it reads."""

import dataclasses
import functools
import types

import numpy as np
import pytest

import mlir_warp as mw

CHANGES = [
    ("n = 2", "n", "n = 3"),
    ("n = [1, 2]", "n[1]", "n[1] = 3"),
    ("n = [1, 1]", "sum(each for each in n)", "n.append(1)"),
    ("n = {'a': (2,)}", "n['a'][0]", "n['a'] = (3,)"),
    ("n = np.int32([2])", "n[0]", "n[0] = 3"),
    ("n = types.SimpleNamespace(a=2)", "n.a", "n.a = 3"),
    ("n = types.ModuleType('settings'); n.a = 2", "n.a", "n.a = 3"),
    ("class n: a = 2", "n.a", "n.a = 3"),
    ("n = dataclasses.make_dataclass('N', ['a'], slots=True)(2)", "n.a", "n.a = 3"),
    ("class N:\n def f(self): return self.a\nn = N(); n.a = 2", "n.f()", "n.a = 3"),
    ("class N: b = property(lambda self: self.a)\nn = N(); n.a = 2", "n.b", "n.a = 3"),
    ("def f(): return 2", "f()", "def f(): return 3"),
    ("n = 2\n@mw.function\ndef f(): return mw.i32(n)", "f()", "n = 3"),
    ("n = 1; f = functools.partial(lambda a: a + n, 1)", "f()", "n = 2"),
]


def run(kernel):
    out = np.zeros(1, np.int32)
    kernel[1](out)
    return out[0]


@pytest.mark.parametrize(("setup", "read", "change"), CHANGES)
def test_a_changed_global_is_seen(setup, read, change):
    names = {"mw": mw, "np": np, "types": types, "functools": functools, "dataclasses": dataclasses}
    exec(f"{setup}\ndef k(out: mw.Buffer[mw.i32]): out[0] = {read}", names)
    kernel = mw.kernel(names["k"], block=1)
    assert run(kernel) == 2
    assert kernel.module is kernel.module
    exec(change, names)
    assert run(kernel) == 3


def test_a_changed_closure_is_checked_and_compiled_again():
    @mw.kernel(block=64)
    def k(w: mw.Warp, out: mw.Buffer[mw.i32]):
        with mw.if_(mw.thread_id() < limit):
            out[0] = w.reduce(out[0]) + amount

    limit, amount = 64, 1234
    assert "1234" in k.compile("sm_90").ptx
    amount = 5678
    assert "5678" in k.compile("sm_90").ptx
    limit = 16
    with pytest.raises(mw.RuleError):
        k.check()


def test_equal_values_and_the_kernels_own_effects_need_no_new_trace():
    traces, amount = [], 1000

    @mw.kernel(block=1)
    def k(out: mw.Buffer[mw.i32]):
        traces.append(traces)
        out[0] = amount

    assert run(k) == 1000
    amount = int("1000")
    assert run(k) == 1000
    assert len(traces) == 1
