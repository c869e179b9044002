// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// In a block that is 16 wide, two rows make a warp: y / 2 is uniform.
gpu.module @kernels {
  gpu.func @block_2d(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 16, 8, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c2 = arith.constant 2 : i32
    %c4 = arith.constant 4 : i32
    %c8 = arith.constant 8 : i32
    %c16 = arith.constant 16 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.thread_id y
    %threadIdx.y = arith.index_cast %1 : index to i32
    %2 = gpu.block_id x
    %blockIdx.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %c4 : i32
    %4 = arith.divui %threadIdx.y, %c2 : i32
    %pair = arith.addi %3, %4 : i32
    %5 = arith.cmpi slt, %pair, %n : i32
    scf.if %5 {
      %6 = arith.muli %blockIdx.x, %c8 : i32
      %7 = arith.addi %6, %threadIdx.y : i32
      %8 = arith.muli %7, %c16 : i32
      %i = arith.addi %8, %threadIdx.x : i32
      %9 = arith.index_cast %i : i32 to index
      %10 = memref.load %in[%9] : memref<?xi32>
      %11 = warp.reduce add %w, %10 : !warp.lanes<all, 32>, i32
      memref.store %11, %out[%9] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: y itself is not.
gpu.module @kernels {
  gpu.func @block_2d(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 16, 8, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c8 = arith.constant 8 : i32
    %c16 = arith.constant 16 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.thread_id y
    %threadIdx.y = arith.index_cast %1 : index to i32
    %2 = gpu.block_id x
    %blockIdx.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %c8 : i32
    %pair = arith.addi %3, %threadIdx.y : i32
    %4 = arith.cmpi slt, %pair, %n : i32
    scf.if %4 {
      %5 = arith.muli %blockIdx.x, %c8 : i32
      %6 = arith.addi %5, %threadIdx.y : i32
      %7 = arith.muli %6, %c16 : i32
      %i = arith.addi %7, %threadIdx.x : i32
      %8 = arith.index_cast %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %10 = warp.reduce add %w, %9 : !warp.lanes<all, 32>, i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}
