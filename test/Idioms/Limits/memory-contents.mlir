// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// The lanes load from different addresses, which hold equal values.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%rows: memref<128xi32, 3>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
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
    %4 = arith.divui %i, %c32 : i32
    %5 = arith.index_castui %threadIdx.x : i32 to index
    memref.store %4, %rows[%5] : memref<128xi32, 3>
    %6 = memref.load %rows[%5] : memref<128xi32, 3>
    %7 = arith.cmpi slt, %6, %n : i32
    scf.if %7 {
      %8 = arith.index_castui %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // HARMLESS
      %10 = warp.reduce add %w, %9 : !warp.lanes<all, 32>, i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// Way around: `warp.broadcast`.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%rows: memref<128xi32, 3>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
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
    %4 = arith.divui %i, %c32 : i32
    %5 = arith.index_castui %threadIdx.x : i32 to index
    memref.store %4, %rows[%5] : memref<128xi32, 3>
    %6 = memref.load %rows[%5] : memref<128xi32, 3>
    %7 = warp.broadcast %w, %6 : !warp.lanes<all, 32>, i32
    %8 = arith.cmpi slt, %7, %n : i32
    scf.if %8 {
      %9 = arith.index_castui %i : i32 to index
      %10 = memref.load %in[%9] : memref<?xi32>
      %11 = warp.reduce add %w, %10 : !warp.lanes<all, 32>, i32
      memref.store %11, %out[%9] : memref<?xi32>
    }
    gpu.return
  }
}
