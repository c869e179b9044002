// RUN: warp-opt %s --warp-simplify | FileCheck %s

gpu.module @m {
  // CHECK-LABEL: @uniform_values
  gpu.func @uniform_values(%out: memref<?xindex>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = warp.tile %w : !warp.lanes<all> -> !warp.tile<32>
    %tid = gpu.thread_id x
    %c32 = arith.constant 32 : index
    // CHECK: %[[ROW:.*]] = arith.divui
    %row = arith.divui %tid, %c32 : index
    %0 = warp.broadcast %t, %row : !warp.tile<32>, index
    %1 = warp.reduce maxui %t, %0 : !warp.tile<32>, index
    // A sum of equal values is another value.
    // CHECK-NEXT: %[[SUM:.*]] = warp.reduce add %{{.*}}, %[[ROW]]
    %2 = warp.reduce add %t, %1 : !warp.tile<32>, index
    // A warp of 64 lanes has two rows.
    // CHECK-NEXT: warp.broadcast %{{.*}}, %[[SUM]] : !warp.lanes<all>
    %3 = warp.broadcast %w, %2 : !warp.lanes<all>, index
    memref.store %3, %out[%tid] : memref<?xindex>
    gpu.return
  }
}
