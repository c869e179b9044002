// What selection promises beyond right results, which test/Matrix checks.
// RUN: warp-opt %s --warp-select=chip=sm_80 | FileCheck %s --check-prefixes=CHECK,NVIDIA
// RUN: warp-opt %s --warp-select=chip=gfx90a | FileCheck %s --check-prefixes=CHECK,AMD

// {i32, {f16, i8}, f64} has 120 bits.
// CHECK-LABEL: @fewest_words
// NVIDIA-COUNT-4: nvvm.shfl.sync
// AMD-COUNT-4: rocdl.ds_bpermute
// CHECK-NOT: {{nvvm|rocdl}}
!record = !llvm.struct<(i32, struct<(f16, i8)>, f64)>
func.func @fewest_words(%w: !warp.lanes<all>, %v: !record, %n: i32) -> !record {
  %r = warp.shuffle idx %w, %v, %n : !warp.lanes<all>, !record
  return %r : !record
}

// A median has two minima.
// CHECK-LABEL: @sort_steps
// NVIDIA-COUNT-15: arith.minsi
// AMD-COUNT-42: arith.minui
// CHECK-NOT: arith.min
func.func @sort_steps(%w: !warp.lanes<all>, %v: i32) -> i32 {
  %r = warp.sort slt %w, %v : !warp.lanes<all>, i32
  return %r : i32
}

// Only the split whose set is used costs a ballot, and both halves share it.
// CHECK-LABEL: @one_ballot
// CHECK-COUNT-1: {{nvvm.vote.sync ballot|rocdl.ballot}}
// CHECK-NOT: {{nvvm.vote.sync|rocdl.ballot}}
func.func @one_ballot(%w: !warp.lanes<all>, %p: i1, %q: i1, %v: i32) -> i32 {
  %a, %b = warp.diverge %w if %p : !warp.lanes<all>
  %na = warp.size %a : !warp.lanes<dyn>
  %nb = warp.size %b : !warp.lanes<dyn>
  %w2, %n = warp.merge %a(%na), %b(%nb) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
  %c, %d = warp.diverge %w if %q : !warp.lanes<all>
  %w3, %r = warp.merge %c(%n), %d(%v) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
  return %r : i32
}

// A fused or reordered step could leave two lanes with different totals.
// CHECK-LABEL: @lanes_agree
// CHECK-NOT: fastmath
func.func @lanes_agree(%w: !warp.lanes<all>, %v: f32) -> f32 {
  %r = warp.reduce %w, %v fastmath<reassoc> : !warp.lanes<all>, f32 {
  ^bb0(%a: f32, %b: f32):
    %s = arith.addf %a, %b fastmath<fast> : f32
    warp.yield %s : f32
  }
  return %r : f32
}

// Upstream's canonicalizer would fold these casts to %x.
// CHECK-LABEL: @truncation_stays
// CHECK-COUNT-2: arith.index_castui
gpu.module @m {
  func.func @truncation_stays(%x: index) -> index {
    %narrow = arith.index_castui %x : index to i32
    %wide = arith.index_castui %narrow : i32 to index
    return %wide : index
  }
}
