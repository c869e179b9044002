// The input is checked before any pass can hide a fault, however passes are named.
// RUN: not warp-opt %s --canonicalize 2>&1 | FileCheck %s
// RUN: not warp-opt %s --pass-pipeline='builtin.module(func.func(canonicalize))' 2>&1 | FileCheck %s
// RUN: not warp-opt %s --warp-check 2>&1 | FileCheck %s
// RUN: warp-opt %s --unchecked --canonicalize --warp-check | FileCheck %s --check-prefix=HIDDEN

// CHECK: error: 'warp.broadcast' waits for
// CHECK-NOT: error:
// HIDDEN-NOT: warp.broadcast
func.func @unused(%w: !warp.lanes<all>, %p: i1) {
  scf.if %p {
    %r = warp.broadcast %w, %p : !warp.lanes<all>, i1
  }
  return
}
