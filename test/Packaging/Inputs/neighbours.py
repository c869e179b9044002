"""Imports packages that each bring an LLVM, in the given order, and makes each compile.

usage: neighbours.py FOLDER_OF_MORE_PACKAGES PACKAGE...
"""

# ruff: noqa: E402

import importlib
import sys

sys.path.append(sys.argv[1])
for name in sys.argv[2:]:
    importlib.import_module(name)

import jax
import numba
import numpy as np
import smoke
import triton
import triton.language as tl
from jaxlib.mlir import ir
from triton.backends.compiler import GPUTarget

import mlir_warp as mw


@triton.jit
def triton_sum(data):
    tl.store(data, tl.sum(tl.load(data + tl.arange(0, 64))))


def use_triton():
    source = triton.compiler.ASTSource(triton_sum, {"data": "*fp32"})
    assert "shfl.sync" in triton.compile(source, GPUTarget("cuda", 80, 32)).asm["ptx"]


def use_jax():
    assert jax.jit(lambda x: (x * x).sum())(np.arange(4.0)) == 14


def use_numba():
    assert numba.njit(lambda x: x * x + 1)(3) == 10


for name in sys.argv[2:]:
    {"mlir_warp": smoke.use, "triton": use_triton, "jax": use_jax, "numba": use_numba}[name]()

# IR goes to another MLIR that lacks the dialect, and comes back, as text and as bytecode.
with ir.Context() as context:
    context.allow_unregistered_dialects = True
    theirs = ir.Module.parse(smoke.total.module.text(generic=True))
    ours = mw.Module.parse(theirs.operation.get_asm(print_generic_op_form=True))
    assert str(ours) == str(smoke.total.module)
    plain = ir.Module.parse("module @from_jax attributes {a.b = 42 : i32} {}")
    with open("plain.mlirbc", "wb") as file:
        plain.operation.write_bytecode(file)
    ours = mw.Module.load("plain.mlirbc")
    assert str(ir.Module.parse(ours.bytecode())) == str(plain)


@mw.kernel(block=32)
def widen(source: mw.Buffer[mw.bf16], target: mw.Buffer[mw.f32]):
    target[mw.thread_id()] = source[mw.thread_id()]


widened = np.zeros(32, np.float32)
widen[1](jax.numpy.arange(32, dtype=jax.numpy.bfloat16), widened)
assert (widened == np.arange(32)).all()
try:
    smoke.total[1](jax.numpy.ones(64))
    raise AssertionError("a kernel wrote to an array of JAX")
except mw.ArgumentError as error:
    assert "'data' is read-only" in str(error)
print(mw.__file__)
