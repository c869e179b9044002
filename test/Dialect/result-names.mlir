// RUN: warp-opt %s | FileCheck %s

func.func @names(%w: !warp.lanes<all>, %p: i1, %v: i32) {
  // CHECK: %even, %odd = warp.diverge
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  // CHECK: %lane0, %outside = warp.diverge %even
  %a, %b = warp.diverge %e by lane0 : !warp.lanes<even>
  // CHECK: %not_lane0 = warp.merge %outside, %odd
  %c = warp.merge %b, %o : !warp.lanes<and(even, not_lane0)>, !warp.lanes<odd>
  // CHECK: %all, %merged:2 = warp.merge
  %d, %x, %y = warp.merge %a(%v, %p), %c(%v, %p) : !warp.lanes<lane0>, !warp.lanes<not_lane0> -> i32, i1
  // CHECK: %tile = warp.tile %all
  %t = warp.tile %d : !warp.lanes<all> -> !warp.tile<8>
  // CHECK: %group = warp.group %tile
  %g = warp.group %t by %v : !warp.tile<8>, i32
  // CHECK: %rank = warp.rank %group
  %r = warp.rank %g : !warp.lanes<dyn>
  // CHECK: %leader = warp.elect %group
  %l = warp.elect %g : !warp.lanes<dyn>
  return
}
