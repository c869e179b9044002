// RUN: warp-opt %s --warp-check=width=16 -o /dev/null
// RUN: not warp-opt %s --warp-check=width=8 2>&1 | FileCheck %s --check-prefix=EIGHT
// RUN: not warp-opt %s --warp-check=width=12 2>&1 | FileCheck %s --check-prefix=TWELVE

// TWELVE: error: a warp width is a power of two from 4 to 64, not 12
func.func @tiles_of_a_half(%h: !warp.lanes<low_half>) {
  // EIGHT: :[[@LINE+1]]:8: error: '!warp.tile<8>' lacks lanes when the warp has 8 [width]
  %t = warp.tile %h : !warp.lanes<low_half> -> !warp.tile<8>
  return
}
