// RUN: warp-opt %s --canonicalize --warp-check | FileCheck %s

// CHECK-LABEL: @unused
// CHECK-NEXT: warp.sync
// CHECK-NEXT: return
func.func @unused(%w: !warp.lanes<all>, %v: i32, %p: i1) {
  %t = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
  %0 = warp.shuffle xor %t, %v, %v : !warp.tile<8>, i32
  %1 = warp.reduce add %w, %0 : !warp.lanes<all>, i32
  %2 = warp.scan inclusive add %w, %v : !warp.lanes<all>, i32
  %3 = warp.sort slt %w, %v : !warp.lanes<all>, i32
  %4 = warp.ballot %w, %p : !warp.lanes<all>
  %5 = warp.match %w, %v : !warp.lanes<all>, i32
  %g = warp.group %w by %v : !warp.lanes<all>, i32
  %6 = warp.elect %g : !warp.lanes<dyn>
  %7 = warp.block.reduce add %w, %v : !warp.lanes<all>, i32
  warp.sync %w : !warp.lanes<all>
  return
}

// CHECK-LABEL: @empty_splits
// CHECK-NEXT: return %arg1
func.func @empty_splits(%w: !warp.lanes<all>, %v: i32, %p: i1) -> i32 {
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  %a, %b = warp.diverge %e if %p : !warp.lanes<even>
  %x = warp.on %a : !warp.lanes<dyn> -> i32 {
    %unused = warp.reduce add %a, %v : !warp.lanes<dyn>, i32
    warp.yield %v : i32
  }
  %e2, %y = warp.merge %a(%x), %b(%v) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
  %w2, %z = warp.merge %e2(%y), %o(%v) : !warp.lanes<even>, !warp.lanes<odd> -> i32
  return %z : i32
}

// The second split looks unused, but it makes the first one's names valid.
// CHECK-LABEL: @split_under_an_old_name
// CHECK-COUNT-2: warp.diverge
func.func @split_under_an_old_name(%w: !warp.lanes<all>) {
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  %w2 = warp.merge %e, %o : !warp.lanes<even>, !warp.lanes<odd>
  %e2, %o2 = warp.diverge %w by even : !warp.lanes<all>
  warp.on %e : !warp.lanes<even> {
    warp.sync %e : !warp.lanes<even>
  }
  %w3 = warp.merge %e2, %o2 : !warp.lanes<even>, !warp.lanes<odd>
  return
}

// CHECK-LABEL: @identities
// CHECK: %[[EIGHT:.*]] = arith.constant 8
// CHECK: %[[SUM:.*]] = warp.reduce add %arg0, %arg1
// CHECK-NEXT: return %[[SUM]], %[[EIGHT]]
func.func @identities(%w: !warp.lanes<all>, %v: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : i32
  %one = warp.tile %w : !warp.lanes<all> -> !warp.tile<1>
  %eight = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
  %0 = warp.shuffle xor %w, %v, %c0 : !warp.lanes<all>, i32
  %1 = warp.reduce mul %one, %0 : !warp.tile<1>, i32
  %2 = warp.reduce add %w, %1 : !warp.lanes<all>, i32
  %3 = warp.broadcast %w, %2 : !warp.lanes<all>, i32
  %4 = warp.shuffle up %w, %3, %v : !warp.lanes<all>, i32
  %5 = warp.size %eight : !warp.tile<8>
  return %4, %5 : i32, i32
}

// CHECK-LABEL: @near_misses
// CHECK: warp.shuffle idx
// CHECK: warp.reduce add
// CHECK: warp.broadcast
// CHECK: warp.shuffle up
// CHECK: warp.size
// CHECK: warp.ascribe
func.func @near_misses(%w: !warp.lanes<all>, %v: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : i32
  %t = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
  %0 = warp.shuffle idx %t, %v, %c0 : !warp.tile<8>, i32
  %1 = warp.reduce add %t, %0 : !warp.tile<8>, i32
  %2 = warp.broadcast %w, %1 : !warp.lanes<all>, i32
  %3 = warp.shuffle up %w, %c0, %v or %v : !warp.lanes<all>, i32
  %4 = warp.size %w : !warp.lanes<all>
  %d = warp.erase %w : !warp.lanes<all> -> !warp.lanes<dyn>
  %traps = warp.ascribe %d : !warp.lanes<dyn> -> !warp.tile<8>
  return %2, %3, %4 : i32, i32, i32
}

// CHECK-LABEL: @unused_total
// CHECK-NEXT: warp.scan inclusive add %arg0, %arg1 : !warp
func.func @unused_total(%w: !warp.lanes<all>, %v: i32) -> i32 {
  %prefix, %total = warp.scan inclusive add %w, %v with_total : !warp.lanes<all>, i32
  return %prefix : i32
}
