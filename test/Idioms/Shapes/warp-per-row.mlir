// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A warp per row under `if (row < n)`, at any width.
gpu.module @kernels {
  gpu.func @warp_per_row(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c100 = arith.constant 100 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %warpSize = warp.size %w : !warp.lanes<all>
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    %row = arith.divui %4, %warpSize : i32
    %5 = arith.cmpi slt, %row, %n : i32
    scf.if %5 {
      %6 = warp.rank %w : !warp.lanes<all>
      %sum = scf.for %column = %6 to %c100 step %warpSize iter_args(%sum1 = %c0) -> (i32) : i32 {
        %7 = arith.muli %row, %c100 : i32
        %8 = arith.addi %7, %column : i32
        %9 = arith.index_cast %8 : i32 to index
        %10 = memref.load %in[%9] : memref<?xi32>
        %sum2 = arith.addi %sum1, %10 : i32
        scf.yield %sum2 : i32
      }
      %total = warp.reduce add %w, %sum : !warp.lanes<all>, i32
      %11 = warp.elect %w : !warp.lanes<all>
      scf.if %11 {
        %12 = arith.index_cast %row : i32 to index
        memref.store %total, %out[%12] : memref<?xi32>
      }
    }
    gpu.return
  }
}

// -----

// The fault: portable code that takes 32 for the width. Half of a warp of 64 can have no row.
gpu.module @kernels {
  gpu.func @warp_per_row(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c100 = arith.constant 100 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %warpSize = warp.size %w : !warp.lanes<all>
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    %row = arith.divui %4, %c32 : i32
    %5 = arith.cmpi slt, %row, %n : i32
    scf.if %5 {
      %6 = warp.rank %w : !warp.lanes<all>
      %sum = scf.for %column = %6 to %c100 step %warpSize iter_args(%sum1 = %c0) -> (i32) : i32 {
        %7 = arith.muli %row, %c100 : i32
        %8 = arith.addi %7, %column : i32
        %9 = arith.index_cast %8 : i32 to index
        %10 = memref.load %in[%9] : memref<?xi32>
        %sum2 = arith.addi %sum1, %10 : i32
        scf.yield %sum2 : i32
      }
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %total = warp.reduce add %w, %sum : !warp.lanes<all>, i32
      %11 = warp.elect %w : !warp.lanes<all>
      scf.if %11 {
        %12 = arith.index_cast %row : i32 to index
        memref.store %total, %out[%12] : memref<?xi32>
      }
    }
    gpu.return
  }
}
