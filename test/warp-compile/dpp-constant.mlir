// LLVM folds these shuffles into a sign extension, in a form that gfx1100 lacks.
// REQUIRES: lld
// RUN: warp-compile %s --target gfx1100 --emit hsaco -o %t && llvm-objdump -d %t | FileCheck %s

// CHECK: v_mov_b32_dpp
gpu.module @m {
  gpu.func @k(%m: memref<32xi32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %i = gpu.thread_id x
    %v = memref.load %m[%i] : memref<32xi32>
    %narrow = arith.trunci %v : i32 to i24
    %least = warp.reduce minsi %w, %narrow : !warp.lanes<all, 32>, i24
    %wide = arith.extsi %least : i24 to i32
    memref.store %wide, %m[%i] : memref<32xi32>
    gpu.return
  }
}
