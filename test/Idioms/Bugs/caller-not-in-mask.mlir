// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Compares each key with the next. Lanes past the end take part in the shuffle.
gpu.module @kernels {
  gpu.func @caller_not_in_mask(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c31 = arith.constant 31 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi slt, %i, %n : i32
    %key = scf.if %4 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %next = warp.shuffle down %w, %key, %c1 : !warp.lanes<all, 32>, i32
    %7 = arith.addi %i, %c1 : i32
    %8 = arith.cmpi slt, %7, %n : i32
    %9 = arith.remui %threadIdx.x, %c32 : i32
    %10 = arith.cmpi ne, %9, %c31 : i32
    %11 = arith.andi %8, %10 : i1
    scf.if %11 {
      %12 = arith.cmpi eq, %key, %next : i32
      %13 = arith.extui %12 : i1 to i32
      %14 = arith.index_cast %i : i32 to index
      memref.store %13, %out[%14] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: every lane runs a shuffle on the handle of the lanes in range.
gpu.module @kernels {
  gpu.func @caller_not_in_mask(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c31 = arith.constant 31 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi slt, %i, %n : i32
    %key = scf.if %4 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %7 = arith.cmpi slt, %i, %n : i32
    %valid, %others = warp.diverge %w if %7 : !warp.lanes<all, 32>
    // expected-error @below {{[executing]}}
    %next = warp.shuffle down %valid, %key, %c1 or %c0 : !warp.lanes<dyn, 32>, i32
    %joined = warp.merge %valid, %others : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32>
    %8 = arith.addi %i, %c1 : i32
    %9 = arith.cmpi slt, %8, %n : i32
    %10 = arith.remui %threadIdx.x, %c32 : i32
    %11 = arith.cmpi ne, %10, %c31 : i32
    %12 = arith.andi %9, %11 : i1
    scf.if %12 {
      %13 = arith.cmpi eq, %key, %next : i32
      %14 = arith.extui %13 : i1 to i32
      %15 = arith.index_cast %i : i32 to index
      memref.store %14, %out[%15] : memref<?xi32>
    }
    gpu.return
  }
}
