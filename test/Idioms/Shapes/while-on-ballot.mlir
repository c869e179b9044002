// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Serves the lanes with a positive item one by one, lowest first. Each adds its item to all.
gpu.module @kernels {
  gpu.func @while_on_ballot(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c3 = arith.constant 3 : i32
    %true = arith.constant true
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
    %waiting = arith.cmpi sgt, %v, %c0 : i32
    %sum, %waiting1, %next = scf.while (%sum1 = %c0, %waiting2 = %waiting)
        : (i32, i1) -> (i32, i1, i32) {
      %7 = warp.ballot %w, %waiting2 : !warp.lanes<all>
      %next1 = warp.mask.first %7
      %8 = arith.cmpi slt, %next1, %c0 : i32
      %9 = arith.xori %8, %true : i1
      scf.condition(%9) %sum1, %waiting2, %next1 : i32, i1, i32
    } do {
    ^bb0(%sum2: i32, %waiting3: i1, %next2: i32):
      %10 = arith.muli %sum2, %c3 : i32
      %11 = warp.shuffle idx %w, %v, %next2 : !warp.lanes<all>, i32
      %sum3 = arith.addi %10, %11 : i32
      %12 = warp.rank %w : !warp.lanes<all>
      %13 = arith.cmpi ne, %12, %next2 : i32
      %waiting4 = arith.andi %waiting3, %13 : i1
      scf.yield %sum3, %waiting4 : i32, i1
    }
    %14 = arith.index_cast %i : i32 to index
    memref.store %sum, %out[%14] : memref<?xi32>
    gpu.return
  }
}

// -----

// The fault: a lane leaves as soon as it has been served.
gpu.module @kernels {
  gpu.func @while_on_ballot(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c3 = arith.constant 3 : i32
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
    %waiting = arith.cmpi sgt, %v, %c0 : i32
    %sum, %waiting1 = scf.while (%sum1 = %c0, %waiting2 = %waiting) : (i32, i1) -> (i32, i1) {
      scf.condition(%waiting2) %sum1, %waiting2 : i32, i1
    } do {
    ^bb0(%sum2: i32, %waiting3: i1):
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %7 = warp.ballot %w, %waiting3 : !warp.lanes<all>
      %next = warp.mask.first %7
      %8 = arith.muli %sum2, %c3 : i32
      %9 = warp.shuffle idx %w, %v, %next : !warp.lanes<all>, i32
      %sum3 = arith.addi %8, %9 : i32
      %10 = warp.rank %w : !warp.lanes<all>
      %11 = arith.cmpi ne, %10, %next : i32
      %waiting4 = arith.andi %waiting3, %11 : i1
      scf.yield %sum3, %waiting4 : i32, i1
    }
    %12 = arith.index_cast %i : i32 to index
    memref.store %sum, %out[%12] : memref<?xi32>
    gpu.return
  }
}
