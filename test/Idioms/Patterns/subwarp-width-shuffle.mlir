// RUN: %run_kernels %s

// Shuffles of width 8: the tiles of a warp sum and broadcast side by side.
gpu.module @kernels {
  gpu.func @subwarp_width_shuffle(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c4 = arith.constant 4 : i32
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
    %eight = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
    %sum, %d = scf.while (%sum1 = %v, %d1 = %c4) : (i32, i32) -> (i32, i32) {
      %7 = arith.cmpi sgt, %d1, %c0 : i32
      scf.condition(%7) %sum1, %d1 : i32, i32
    } do {
    ^bb0(%sum2: i32, %d2: i32):
      %8 = warp.shuffle down %eight, %sum2, %d2 : !warp.tile<8>, i32
      %sum3 = arith.addi %sum2, %8 : i32
      %d3 = arith.divsi %d2, %c2 : i32
      scf.yield %sum3, %d3 : i32, i32
    }
    %sum4 = warp.shuffle idx %eight, %sum, %c0 : !warp.tile<8>, i32
    %9 = arith.cmpi slt, %i, %n : i32
    scf.if %9 {
      %10 = arith.subi %sum4, %v : i32
      %11 = arith.index_cast %i : i32 to index
      memref.store %10, %out[%11] : memref<?xi32>
    }
    gpu.return
  }
}
