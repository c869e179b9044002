// Upstream's passes move `gpu.shuffle`, but leave collectives where they are.
// RUN: warp-opt %s --control-flow-sink --cse --loop-invariant-code-motion --warp-check | FileCheck %s

// CHECK-LABEL: @not_sunk
// CHECK-NEXT: warp.shuffle
// CHECK-NEXT: scf.if
func.func @not_sunk(%w: !warp.lanes<all>, %v: i32, %p: i1, %m: memref<i32>) {
  %r = warp.shuffle xor %w, %v, %v : !warp.lanes<all>, i32
  scf.if %p {
    memref.store %r, %m[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @not_hoisted
// CHECK-NEXT: scf.for
// CHECK-NEXT: warp.broadcast
func.func @not_hoisted(%w: !warp.lanes<all>, %v: i32, %n: index {warp.uniform}, %m: memref<i32>) {
  scf.for %i = %n to %n step %n {
    %r = warp.broadcast %w, %v : !warp.lanes<all>, i32
    memref.store %r, %m[] : memref<i32>
  }
  return
}
