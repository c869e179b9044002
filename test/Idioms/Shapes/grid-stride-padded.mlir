// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A grid-stride loop from the thread's own index, to a bound rounded up to whole warps.
gpu.module @kernels {
  gpu.func @grid_stride_padded(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c31 = arith.constant 31 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = gpu.grid_dim x
    %gridDim.x = arith.index_cast %3 : index to i32
    %4 = arith.addi %n, %c31 : i32
    %5 = arith.divsi %4, %c32 : i32
    %padded = arith.muli %5, %c32 : i32
    %6 = arith.muli %blockIdx.x, %blockDim.x : i32
    %7 = arith.addi %6, %threadIdx.x : i32
    %8 = arith.muli %gridDim.x, %blockDim.x : i32
    scf.for %i = %7 to %padded step %8 : i32 {
      %9 = arith.cmpi slt, %i, %n : i32
      %10 = scf.if %9 -> i32 {
        %11 = arith.index_cast %i : i32 to index
        %12 = memref.load %in[%11] : memref<?xi32>
        scf.yield %12 : i32
      } else {
        scf.yield %c0 : i32
      }
      %total = warp.reduce add %w, %10 : !warp.lanes<all, 32>, i32
      %13 = arith.remui %threadIdx.x, %c32 : i32
      %14 = arith.cmpi eq, %13, %c0 : i32
      scf.if %14 {
        %15 = arith.divsi %i, %c32 : i32
        %16 = arith.index_cast %15 : i32 to index
        memref.store %total, %out[%16] : memref<?xi32>
      }
    }
    gpu.return
  }
}

// -----

// The fault: the bound is rounded to half a warp.
gpu.module @kernels {
  gpu.func @grid_stride_padded(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c15 = arith.constant 15 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = gpu.grid_dim x
    %gridDim.x = arith.index_cast %3 : index to i32
    %4 = arith.addi %n, %c15 : i32
    %5 = arith.divsi %4, %c16 : i32
    %padded = arith.muli %5, %c16 : i32
    %6 = arith.muli %blockIdx.x, %blockDim.x : i32
    %7 = arith.addi %6, %threadIdx.x : i32
    %8 = arith.muli %gridDim.x, %blockDim.x : i32
    scf.for %i = %7 to %padded step %8 : i32 {
      %9 = arith.cmpi slt, %i, %n : i32
      %10 = scf.if %9 -> i32 {
        %11 = arith.index_cast %i : i32 to index
        %12 = memref.load %in[%11] : memref<?xi32>
        scf.yield %12 : i32
      } else {
        scf.yield %c0 : i32
      }
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %total = warp.reduce add %w, %10 : !warp.lanes<all, 32>, i32
      %13 = arith.remui %threadIdx.x, %c32 : i32
      %14 = arith.cmpi eq, %13, %c0 : i32
      scf.if %14 {
        %15 = arith.divsi %i, %c32 : i32
        %16 = arith.index_cast %15 : i32 to index
        memref.store %total, %out[%16] : memref<?xi32>
      }
    }
    gpu.return
  }
}
