// Equal sets are one type, and print in their shortest spelling.
// RUN: warp-opt %s | warp-opt | FileCheck %s

// CHECK: tuple<!warp.lanes<odd>, !warp.lanes<all>, !warp.lanes<lane0>, !warp.lanes<and(even, not_lane0)>>
module @equal attributes {test.types = tuple<
    !warp.lanes<not(even)>, !warp.lanes<or(low_half, high_half)>,
    !warp.lanes<and(even, low_half, not(not_lane0))>,
    !warp.lanes<not(or(odd, lane0))>>} {}

// A mask that a name can spell at its width is that name.
// CHECK: tuple<!warp.lanes<low_half, 32>, !warp.lanes<0xFFFF, 64>, !warp.lanes<all, 64>, !warp.lanes<0xFFFFFF00, 32>>
module @pinned attributes {test.types = tuple<
    !warp.lanes<0xFFFF, 32>, !warp.lanes<65535, 64>,
    !warp.lanes<0xFFFFFFFFFFFFFFFF, 64>, !warp.lanes<not(0xFF), 32>>} {}

// CHECK: tuple<!warp.lanes<dyn>, !warp.lanes<dyn, 64>, !warp.tile<1>, !warp.tile<32>, !warp.mask>
module @others attributes {test.types = tuple<
    !warp.lanes<dyn>, !warp.lanes<dyn, 64>, !warp.tile<1>,
    !warp.tile<32>, !warp.mask>} {}
