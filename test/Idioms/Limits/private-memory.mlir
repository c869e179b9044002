// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A uniform value passes through private memory.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c32 = arith.constant 32 : i32
    %c0_index = arith.constant 0 : index
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %own = memref.alloca() : memref<1xi32>
    memref.store %n, %own[%c0_index] : memref<1xi32>
    %4 = arith.divui %i, %c32 : i32
    %5 = memref.load %own[%c0_index] : memref<1xi32>
    %6 = arith.cmpi ult, %4, %5 : i32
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

// Way around: `warp.broadcast`.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c32 = arith.constant 32 : i32
    %c0_index = arith.constant 0 : index
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %own = memref.alloca() : memref<1xi32>
    memref.store %n, %own[%c0_index] : memref<1xi32>
    %4 = arith.divui %i, %c32 : i32
    %5 = memref.load %own[%c0_index] : memref<1xi32>
    %6 = warp.broadcast %w, %5 : !warp.lanes<all, 32>, i32
    %7 = arith.cmpi ult, %4, %6 : i32
    scf.if %7 {
      %8 = arith.index_castui %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      %10 = warp.reduce add %w, %9 : !warp.lanes<all, 32>, i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}
