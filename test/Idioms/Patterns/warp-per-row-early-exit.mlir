// RUN: %run_kernels %s

// A warp sums a row of 100 items. Warps without a row return early, and whole.
gpu.module @kernels {
  gpu.func @warp_per_row_early_exit(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %c100 = arith.constant 100 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.divui %blockDim.x, %c32 : i32
    %4 = arith.muli %blockIdx.x, %3 : i32
    %5 = arith.divui %threadIdx.x, %c32 : i32
    %row = arith.addi %4, %5 : i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %6 = arith.cmpi sge, %row, %n : i32
    cf.cond_br %6, ^exit, ^body
  ^body:
    %sum = scf.for %column = %lane to %c100 step %c32 iter_args(%sum1 = %c0) -> (i32) : i32 {
      %7 = arith.muli %row, %c100 : i32
      %8 = arith.addi %7, %column : i32
      %9 = arith.index_cast %8 : i32 to index
      %10 = memref.load %in[%9] : memref<?xi32>
      %sum2 = arith.addi %sum1, %10 : i32
      scf.yield %sum2 : i32
    }
    %sum3, %d = scf.while (%sum4 = %sum, %d1 = %c16) : (i32, i32) -> (i32, i32) {
      %11 = arith.cmpi sgt, %d1, %c0 : i32
      scf.condition(%11) %sum4, %d1 : i32, i32
    } do {
    ^bb0(%sum5: i32, %d2: i32):
      %12 = warp.shuffle down %w, %sum5, %d2 : !warp.lanes<all, 32>, i32
      %sum6 = arith.addi %sum5, %12 : i32
      %d3 = arith.divsi %d2, %c2 : i32
      scf.yield %sum6, %d3 : i32, i32
    }
    %13 = arith.cmpi eq, %lane, %c0 : i32
    scf.if %13 {
      %14 = arith.index_cast %row : i32 to index
      memref.store %sum3, %out[%14] : memref<?xi32>
    }
    cf.br ^exit
  ^exit:
    gpu.return
  }
}
