// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Each lane reads its neighbour. Lanes past the end stay and offer zero.
gpu.module @kernels {
  gpu.func @shuffle_after_return(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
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
    %v = scf.if %4 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %7 = arith.addi %threadIdx.x, %c1 : i32
    %8 = arith.remui %7, %c32 : i32
    %next = warp.shuffle idx %w, %v, %8 : !warp.lanes<all, 32>, i32
    %9 = arith.cmpi slt, %i, %n : i32
    scf.if %9 {
      %10 = arith.index_cast %i : i32 to index
      memref.store %next, %out[%10] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: the neighbour of the last lane in range has returned.
gpu.module @kernels {
  gpu.func @shuffle_after_return(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c1 = arith.constant 1 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi sge, %i, %n : i32
    cf.cond_br %4, ^exit, ^body
  ^body:
    %5 = arith.index_cast %i : i32 to index
    %v = memref.load %in[%5] : memref<?xi32>
    %6 = arith.addi %threadIdx.x, %c1 : i32
    %7 = arith.remui %6, %c32 : i32
    // expected-error @+2 {{[uniform]}}
    // FAULT: waits for
    %8 = warp.shuffle idx %w, %v, %7 : !warp.lanes<all, 32>, i32
    memref.store %8, %out[%5] : memref<?xi32>
    cf.br ^exit
  ^exit:
    gpu.return
  }
}
