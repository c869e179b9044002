// RUN: warp-opt %s --sccp --warp-check | FileCheck %s --check-prefix=SCCP
// RUN: warp-opt %s --control-flow-sink --warp-check | FileCheck %s --check-prefix=SINK
// RUN: warp-opt %s --inline --warp-check | FileCheck %s --check-prefix=INLINE

func.func private @total(%h: !warp.lanes<even>, %v: i32) -> i32 {
  %s = warp.reduce add %h, %v : !warp.lanes<even>, i32
  return %s : i32
}

// SCCP-LABEL: @half
// SCCP: warp.merge %even(%c7_i32, %{{[0-9]+}}#1)

// Work for one half moves into its region, but a collective stays with its lanes.
// SINK-LABEL: @half
// SINK: warp.broadcast
// SINK: warp.on
// SINK-NEXT: arith.muli

// INLINE-LABEL: @half
// INLINE: warp.on
// INLINE-NEXT: warp.reduce add %even
func.func @half(%w: !warp.lanes<all>, %v: i32) -> (i32, i32) {
  %first = warp.broadcast %w, %v : !warp.lanes<all>, i32
  %square = arith.muli %first, %first : i32
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  %a, %b = warp.on %e : !warp.lanes<even> -> i32, i32 {
    %s = func.call @total(%e, %square) : (!warp.lanes<even>, i32) -> i32
    %c7 = arith.constant 7 : i32
    warp.yield %c7, %s : i32, i32
  }
  %all, %x, %y = warp.merge %e(%a, %b), %o(%v, %v) : !warp.lanes<even>, !warp.lanes<odd> -> i32, i32
  return %x, %y : i32, i32
}
