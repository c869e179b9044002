// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// With no block size, tid / 32 need not be the warp: the block could be 48 by 2.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel {
    %w = warp.entry : !warp.lanes<dyn, 32>
    %c4 = arith.constant 4 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.muli %blockIdx.x, %c4 : i32
    %5 = arith.divui %threadIdx.x, %c32 : i32
    %6 = arith.addi %4, %5 : i32
    %7 = arith.cmpi ult, %6, %n : i32
    scf.if %7 {
      %8 = arith.index_castui %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // HARMLESS
      %10 = warp.reduce add %w, %9 : !warp.lanes<dyn, 32>, i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// Way around: `gpu.subgroup_id`.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel {
    %w = warp.entry : !warp.lanes<dyn, 32>
    %c4 = arith.constant 4 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.muli %blockIdx.x, %c4 : i32
    %5 = gpu.subgroup_id : index
    %6 = arith.index_cast %5 : index to i32
    %7 = arith.addi %4, %6 : i32
    %8 = arith.cmpi ult, %7, %n : i32
    scf.if %8 {
      %9 = arith.index_castui %i : i32 to index
      %10 = memref.load %in[%9] : memref<?xi32>
      %11 = warp.reduce add %w, %10 : !warp.lanes<dyn, 32>, i32
      memref.store %11, %out[%9] : memref<?xi32>
    }
    gpu.return
  }
}
