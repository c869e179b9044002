// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// The last warp of 180 threads has 20 lanes. The entry is `dyn`, and what comes from beyond
// those lanes is dropped.
gpu.module @kernels {
  gpu.func @partial_last_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 180, 1, 1>} {
    %w = warp.entry : !warp.lanes<dyn, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c6 = arith.constant 6 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %4 = arith.cmpi slt, %i, %n : i32
    %sum = scf.if %4 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %7 = arith.subi %threadIdx.x, %lane : i32
    %live = arith.subi %blockDim.x, %7 : i32
    %sum1, %d = scf.while (%sum2 = %sum, %d1 = %c16) : (i32, i32) -> (i32, i32) {
      %8 = arith.cmpi sgt, %d1, %c0 : i32
      scf.condition(%8) %sum2, %d1 : i32, i32
    } do {
    ^bb0(%sum3: i32, %d2: i32):
      %other = warp.shuffle xor %w, %sum3, %d2 or %c0 : !warp.lanes<dyn, 32>, i32
      %9 = arith.xori %lane, %d2 : i32
      %10 = arith.cmpi slt, %9, %live : i32
      %sum4 = scf.if %10 -> i32 {
        %sum5 = arith.addi %sum3, %other : i32
        scf.yield %sum5 : i32
      } else {
        scf.yield %sum3 : i32
      }
      %d3 = arith.divsi %d2, %c2 : i32
      scf.yield %sum4, %d3 : i32, i32
    }
    %11 = arith.cmpi eq, %lane, %c0 : i32
    scf.if %11 {
      %12 = arith.muli %blockIdx.x, %c6 : i32
      %13 = arith.divui %threadIdx.x, %c32 : i32
      %14 = arith.addi %12, %13 : i32
      %15 = arith.index_castui %14 : i32 to index
      memref.store %sum1, %out[%15] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: the kernel takes every warp as full.
gpu.module @kernels {
  gpu.func @partial_last_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 180, 1, 1>} {
    // expected-error @below {{[entry]}}
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c6 = arith.constant 6 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %4 = arith.cmpi slt, %i, %n : i32
    %sum = scf.if %4 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %sum1, %d = scf.while (%sum2 = %sum, %d1 = %c16) : (i32, i32) -> (i32, i32) {
      %7 = arith.cmpi sgt, %d1, %c0 : i32
      scf.condition(%7) %sum2, %d1 : i32, i32
    } do {
    ^bb0(%sum3: i32, %d2: i32):
      %8 = warp.shuffle xor %w, %sum3, %d2 : !warp.lanes<all, 32>, i32
      %sum4 = arith.addi %sum3, %8 : i32
      %d3 = arith.divsi %d2, %c2 : i32
      scf.yield %sum4, %d3 : i32, i32
    }
    %9 = arith.cmpi eq, %lane, %c0 : i32
    scf.if %9 {
      %10 = arith.muli %blockIdx.x, %c6 : i32
      %11 = arith.divui %threadIdx.x, %c32 : i32
      %12 = arith.addi %10, %11 : i32
      %13 = arith.index_castui %12 : i32 to index
      memref.store %sum1, %out[%13] : memref<?xi32>
    }
    gpu.return
  }
}
