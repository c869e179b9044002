// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Reads the warp's number from lane 0.
gpu.module @kernels {
  gpu.func @mask_literal_too_short(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c128 = arith.constant 128 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.divsi %threadIdx.x, %c32 : i32
    %warp = warp.shuffle idx %w, %2, %c0 : !warp.lanes<all, 32>, i32
    %3 = arith.muli %blockIdx.x, %c128 : i32
    %4 = arith.muli %warp, %c32 : i32
    %5 = arith.addi %3, %4 : i32
    %6 = arith.remui %threadIdx.x, %c32 : i32
    %i = arith.addi %5, %6 : i32
    %7 = arith.cmpi slt, %i, %n : i32
    scf.if %7 {
      %8 = arith.index_cast %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      %10 = arith.xori %9, %warp : i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: 0x1F is five lanes, and all 32 run the shuffle.
gpu.module @kernels {
  gpu.func @mask_literal_too_short(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c128 = arith.constant 128 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %five, %others = warp.diverge %w by 0x1F : !warp.lanes<all, 32>
    %2 = arith.divsi %threadIdx.x, %c32 : i32
    // expected-error @below {{[executing]}}
    %warp = warp.shuffle idx %five, %2, %c0 within : !warp.lanes<0x1F, 32>, i32
    %joined = warp.merge %five, %others : !warp.lanes<0x1F, 32>, !warp.lanes<not(0x1F), 32>
    %3 = arith.muli %blockIdx.x, %c128 : i32
    %4 = arith.muli %warp, %c32 : i32
    %5 = arith.addi %3, %4 : i32
    %6 = arith.remui %threadIdx.x, %c32 : i32
    %i = arith.addi %5, %6 : i32
    %7 = arith.cmpi slt, %i, %n : i32
    scf.if %7 {
      %8 = arith.index_cast %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      %10 = arith.xori %9, %warp : i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}
