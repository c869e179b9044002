// Each bound is tested beside the nearest comparison that must stay.
// RUN: warp-opt %s --int-range-optimizations | FileCheck %s

// CHECK-LABEL: @counts
// CHECK: return %true, %{{[0-9]+}}, %true, %{{[0-9]+}}, %true, %{{[0-9]+}}, %true, %{{[0-9]+}}
func.func @counts(%t: !warp.tile<8>, %m: !warp.mask) -> (i1, i1, i1, i1, i1, i1, i1, i1) {
  %none = arith.constant -1 : i32
  %c7 = arith.constant 7 : i32
  %c64 = arith.constant 64 : i32
  %rank = warp.rank %t : !warp.tile<8>
  %0 = arith.cmpi ule, %rank, %c7 : i32
  %1 = arith.cmpi ult, %rank, %c7 : i32
  %count = warp.mask.count %m
  %2 = arith.cmpi ule, %count, %c64 : i32
  %3 = arith.cmpi ult, %count, %c64 : i32
  %first = warp.mask.first %m
  %4 = arith.cmpi sge, %first, %none : i32
  %5 = arith.cmpi sgt, %first, %none : i32
  %below = warp.mask.count_below %m, %rank
  %6 = arith.cmpi ule, %below, %c7 : i32
  %7 = arith.cmpi ult, %below, %c7 : i32
  return %0, %1, %2, %3, %4, %5, %6, %7 : i1, i1, i1, i1, i1, i1, i1, i1
}

// A portable handle may have 64 lanes.
// CHECK-LABEL: @widths
// CHECK: return %true, %{{[0-9]+}}
func.func @widths(%w: !warp.lanes<dyn>) -> (i1, i1) {
  %c64 = arith.constant 64 : i32
  %size = warp.size %w : !warp.lanes<dyn>
  %0 = arith.cmpi ule, %size, %c64 : i32
  %1 = arith.cmpi ult, %size, %c64 : i32
  return %0, %1 : i1, i1
}

// CHECK-LABEL: @moves
// CHECK: return %true, %{{[0-9]+}}, %{{[0-9]+}}, %{{[0-9]+}}
func.func @moves(%t: !warp.tile<8>, %v: i32) -> (i1, i1, i1, i1) {
  %c8 = arith.constant 8 : i32
  %small = arith.remui %v, %c8 : i32
  %moved = warp.shuffle xor %t, %small, %v : !warp.tile<8>, i32
  %key, %sorted = warp.sort slt %t, %v, %moved : !warp.tile<8>, i32, i32
  %max = warp.reduce maxsi %t, %sorted : !warp.tile<8>, i32
  %first = warp.broadcast %t, %max : !warp.tile<8>, i32
  %0 = arith.cmpi ult, %first, %c8 : i32
  %1 = arith.cmpi ult, %key, %c8 : i32
  %filled = warp.shuffle up %t, %small, %v or %c8 : !warp.tile<8>, i32
  %2 = arith.cmpi ult, %filled, %c8 : i32
  %sum = warp.reduce add %t, %small : !warp.tile<8>, i32
  %3 = arith.cmpi ult, %sum, %c8 : i32
  return %0, %1, %2, %3 : i1, i1, i1, i1
}

// CHECK-LABEL: @through_a_split
// CHECK: return %true, %{{[0-9]+}}
func.func @through_a_split(%w: !warp.lanes<all>, %v: i32, %x: f32) -> (i1, i1) {
  %c8 = arith.constant 8 : i32
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  %small = warp.on %e : !warp.lanes<even> -> i32 {
    %r = arith.remui %v, %c8 : i32
    warp.yield %r : i32
  }
  %all, %y, %either = warp.merge %e(%x, %small), %o(%x, %c8)
      : !warp.lanes<even>, !warp.lanes<odd> -> f32, i32
  %0 = arith.cmpi ule, %either, %c8 : i32
  %1 = arith.cmpi ult, %either, %c8 : i32
  return %0, %1 : i1, i1
}
