// test/Matrix runs this lowering's results. This is what it refuses.
// RUN: warp-opt %s --split-input-file --convert-warp-to-gpu --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @portable(%arg0: i64, %arg1: i32)
// CHECK: gpu.subgroup_size
// CHECK: scf.if
// CHECK-COUNT-5: gpu.shuffle xor
// CHECK: else
// CHECK-COUNT-6: gpu.shuffle xor
// CHECK-NOT: warp.
func.func @portable(%w: !warp.lanes<all>, %v: i32 {warp.uniform}) -> i32 {
  %s = warp.reduce add %w, %v : !warp.lanes<all>, i32
  return %s : i32
}

// Nothing uses the lanes of these halves, so their ballots do no harm.
// CHECK-LABEL: @plain_branches
// CHECK-NOT: gpu.shuffle
// CHECK: return
func.func @plain_branches(%d: !warp.lanes<dyn>, %p: i1, %a: i32, %b: i32) -> i32 {
  %yes, %no = warp.diverge %d if %p : !warp.lanes<dyn>
  %d2, %r = warp.merge %yes(%a), %no(%b) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
  return %r : i32
}

// -----
func.func @subset(%e: !warp.lanes<even>, %v: i32) -> i32 {
  // expected-error @below {{'gpu.shuffle' needs the whole warp, and only part of it may run here}}
  // expected-note @below {{lower with '--warp-select'}}
  %s = warp.reduce add %e, %v : !warp.lanes<even>, i32
  return %s : i32
}

// -----
func.func @sync(%w: !warp.lanes<all>) {
  // expected-error @below {{has no op that orders memory within a warp}}
  // expected-note @below {{use 'gpu.barrier'}}
  warp.sync %w : !warp.lanes<all>
  return
}
