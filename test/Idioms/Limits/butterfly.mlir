// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A butterfly of shuffles leaves the same sum in every lane.
gpu.module @kernels {
  gpu.func @positive_warp_sum(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c16 = arith.constant 16 : i32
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
    %sum1, %d = scf.while (%sum2 = %sum, %d1 = %c16) : (i32, i32) -> (i32, i32) {
      %5 = arith.cmpi sgt, %d1, %c0 : i32
      scf.condition(%5) %sum2, %d1 : i32, i32
    } do {
    ^bb0(%sum3: i32, %d2: i32):
      %6 = warp.shuffle xor %w, %sum3, %d2 : !warp.lanes<all, 32>, i32
      %sum4 = arith.addi %sum3, %6 : i32
      %d3 = arith.divsi %d2, %c2 : i32
      scf.yield %sum4, %d3 : i32, i32
    }
    %7 = arith.cmpi sgt, %sum1, %c0 : i32
    scf.if %7 {
      %8 = memref.load %in[%4] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // HARMLESS
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%4] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// Way around: `warp.reduce`.
gpu.module @kernels {
  gpu.func @positive_warp_sum(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.index_castui %i : i32 to index
    %5 = memref.load %in[%4] : memref<?xi32>
    %6 = warp.reduce add %w, %5 : !warp.lanes<all, 32>, i32
    %7 = arith.cmpi sgt, %6, %c0 : i32
    scf.if %7 {
      %8 = memref.load %in[%4] : memref<?xi32>
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%4] : memref<?xi32>
    }
    gpu.return
  }
}
