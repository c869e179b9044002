// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// The distance is 8, 4, 2 or 1, so no source leaves the low half.
gpu.module @kernels {
  gpu.func @low_half_sum(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c8 = arith.constant 8 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.index_castui %i : i32 to index
    %sum = memref.load %in[%4] : memref<?xi32>
    %low, %others = warp.diverge %w by low_half : !warp.lanes<all, 32>
    %sum1 = warp.on %low : !warp.lanes<low_half, 32> -> i32 {
      %sum2, %d = scf.while (%sum3 = %sum, %d1 = %c8) : (i32, i32) -> (i32, i32) {
        %5 = arith.cmpi sgt, %d1, %c0 : i32
        scf.condition(%5) %sum3, %d1 : i32, i32
      } do {
      ^bb0(%sum4: i32, %d2: i32):
        // expected-error @+2 {{[source]}}
        // HARMLESS
        %6 = warp.shuffle xor %low, %sum4, %d2 within : !warp.lanes<low_half, 32>, i32
        %sum5 = arith.addi %sum4, %6 : i32
        %d3 = arith.divsi %d2, %c2 : i32
        scf.yield %sum5, %d3 : i32, i32
      }
      memref.store %sum2, %out[%4] : memref<?xi32>
      warp.yield %sum2 : i32
    }
    %joined, %sum6 = warp.merge %low(%sum1), %others(%sum)
        : !warp.lanes<low_half, 32>, !warp.lanes<high_half, 32> -> i32
    gpu.return
  }
}

// -----

// Way around: `or`.
gpu.module @kernels {
  gpu.func @low_half_sum(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c8 = arith.constant 8 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.index_castui %i : i32 to index
    %sum = memref.load %in[%4] : memref<?xi32>
    %low, %others = warp.diverge %w by low_half : !warp.lanes<all, 32>
    %sum1 = warp.on %low : !warp.lanes<low_half, 32> -> i32 {
      %sum2, %d = scf.while (%sum3 = %sum, %d1 = %c8) : (i32, i32) -> (i32, i32) {
        %5 = arith.cmpi sgt, %d1, %c0 : i32
        scf.condition(%5) %sum3, %d1 : i32, i32
      } do {
      ^bb0(%sum4: i32, %d2: i32):
        %6 = warp.shuffle xor %low, %sum4, %d2 or %c0 : !warp.lanes<low_half, 32>, i32
        %sum5 = arith.addi %sum4, %6 : i32
        %d3 = arith.divsi %d2, %c2 : i32
        scf.yield %sum5, %d3 : i32, i32
      }
      memref.store %sum2, %out[%4] : memref<?xi32>
      warp.yield %sum2 : i32
    }
    %joined, %sum6 = warp.merge %low(%sum1), %others(%sum)
        : !warp.lanes<low_half, 32>, !warp.lanes<high_half, 32> -> i32
    gpu.return
  }
}
