// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Even lanes read lane 0 and odd lanes lane 6, in one shuffle.
gpu.module @kernels {
  gpu.func @shuffle_in_both_arms(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c6 = arith.constant 6 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.muli %blockIdx.x, %c32 : i32
    %i = arith.addi %2, %threadIdx.x : i32
    %3 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %3 -> i32 {
      %4 = arith.index_cast %i : i32 to index
      %5 = memref.load %in[%4] : memref<?xi32>
      scf.yield %5 : i32
    } else {
      scf.yield %c0 : i32
    }
    %6 = arith.remsi %threadIdx.x, %c2 : i32
    %7 = arith.cmpi eq, %6, %c0 : i32
    %8 = arith.select %7, %c0, %c6 : i32
    %v1 = warp.shuffle idx %w, %v, %8 : !warp.lanes<all, 32>, i32
    %9 = arith.cmpi slt, %i, %n : i32
    scf.if %9 {
      %10 = arith.index_cast %i : i32 to index
      memref.store %v1, %out[%10] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: each arm shuffles on its own, and lane 6 is not in the odd one.
gpu.module @kernels {
  gpu.func @shuffle_in_both_arms(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c6 = arith.constant 6 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.muli %blockIdx.x, %c32 : i32
    %i = arith.addi %2, %threadIdx.x : i32
    %3 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %3 -> i32 {
      %4 = arith.index_cast %i : i32 to index
      %5 = memref.load %in[%4] : memref<?xi32>
      scf.yield %5 : i32
    } else {
      scf.yield %c0 : i32
    }
    %even, %odd = warp.diverge %w by even : !warp.lanes<all, 32>
    %ofEven = warp.on %even : !warp.lanes<even, 32> -> i32 {
      %6 = warp.shuffle idx %even, %v, %c0 within : !warp.lanes<even, 32>, i32
      warp.yield %6 : i32
    }
    %ofOdd = warp.on %odd : !warp.lanes<odd, 32> -> i32 {
      // expected-error @below {{[source]}}
      %7 = warp.shuffle idx %odd, %v, %c6 within : !warp.lanes<odd, 32>, i32
      warp.yield %7 : i32
    }
    %joined, %read = warp.merge %even(%ofEven), %odd(%ofOdd)
        : !warp.lanes<even, 32>, !warp.lanes<odd, 32> -> i32
    %8 = arith.cmpi slt, %i, %n : i32
    scf.if %8 {
      %9 = arith.index_cast %i : i32 to index
      memref.store %read, %out[%9] : memref<?xi32>
    }
    gpu.return
  }
}
