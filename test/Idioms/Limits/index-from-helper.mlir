// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A result carries its uniformity across the call, but not that it counts up with the lane.
gpu.module @kernels {
  func.func private @global_index() -> i32 {
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    return %4 : i32
  }

  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = func.call @global_index() : () -> i32
    %5 = arith.divui %4, %c32 : i32
    %6 = arith.cmpi ult, %5, %n : i32
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // HARMLESS
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// Way around: divide inside the helper.
gpu.module @kernels {
  func.func private @global_warp() -> i32 {
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    %5 = arith.divui %4, %c32 : i32
    return %5 : i32
  }

  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = func.call @global_warp() : () -> i32
    %5 = arith.cmpi ult, %4, %n : i32
    scf.if %5 {
      %6 = arith.index_castui %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      %8 = warp.reduce add %w, %7 : !warp.lanes<all, 32>, i32
      memref.store %8, %out[%6] : memref<?xi32>
    }
    gpu.return
  }
}
