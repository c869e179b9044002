// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A warp per row in `affine` ops: the row by floordiv, a guard by a set, and a loop.
gpu.module @kernels {
  gpu.func @affine(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %tid = gpu.thread_id x
    %block = gpu.block_id x
    %rows = arith.index_cast %n : i32 to index
    %row = affine.apply affine_map<()[b, t] -> (b * 4 + t floordiv 32)>()[%block, %tid]
    affine.if affine_set<()[r, n] : (n - r - 1 >= 0)>()[%row, %rows] {
      %sum = affine.for %column = 0 to 96 step 32 iter_args(%s = %c0) -> i32 {
        %v = affine.load %in[symbol(%row) * 96 + %column + symbol(%tid) mod 32] : memref<?xi32>
        %0 = warp.reduce add %w, %v : !warp.lanes<all, 32>, i32
        %1 = arith.addi %s, %0 : i32
        affine.yield %1 : i32
      }
      affine.if affine_set<()[t] : (t mod 32 == 0)>()[%tid] {
        affine.store %sum, %out[symbol(%row)] : memref<?xi32>
      }
    }
    gpu.return
  }
}

// -----

// The fault: ceildiv puts lane 0 in the row before the others.
gpu.module @kernels {
  gpu.func @affine(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %tid = gpu.thread_id x
    %block = gpu.block_id x
    %rows = arith.index_cast %n : i32 to index
    %row = affine.apply affine_map<()[b, t] -> (b * 4 + t ceildiv 32)>()[%block, %tid]
    affine.if affine_set<()[r, n] : (n - r - 1 >= 0)>()[%row, %rows] {
      %sum = affine.for %column = 0 to 96 step 32 iter_args(%s = %c0) -> i32 {
        %v = affine.load %in[symbol(%row) * 96 + %column + symbol(%tid) mod 32] : memref<?xi32>
        // expected-error @+2 {{[uniform]}}
        // FAULT: waits for
        %0 = warp.reduce add %w, %v : !warp.lanes<all, 32>, i32
        %1 = arith.addi %s, %0 : i32
        affine.yield %1 : i32
      }
      affine.if affine_set<()[t] : (t mod 32 == 0)>()[%tid] {
        affine.store %sum, %out[symbol(%row)] : memref<?xi32>
      }
    }
    gpu.return
  }
}
