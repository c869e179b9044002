// RUN: %run_kernels %s

// Each row of an 8 by 8 block is a tile, and sums its items.
gpu.module @kernels {
  gpu.func @tile_mask_wrong_index(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 8, 8, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c4 = arith.constant 4 : i32
    %c8 = arith.constant 8 : i32
    %c64 = arith.constant 64 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.thread_id y
    %threadIdx.y = arith.index_cast %1 : index to i32
    %2 = gpu.block_id x
    %blockIdx.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %threadIdx.y, %c8 : i32
    %tid = arith.addi %3, %threadIdx.x : i32
    %4 = arith.muli %blockIdx.x, %c64 : i32
    %i = arith.addi %4, %tid : i32
    %row = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
    %5 = arith.cmpi slt, %i, %n : i32
    %sum = scf.if %5 -> i32 {
      %6 = arith.index_cast %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      scf.yield %7 : i32
    } else {
      scf.yield %c0 : i32
    }
    %sum1, %d = scf.while (%sum2 = %sum, %d1 = %c4) : (i32, i32) -> (i32, i32) {
      %8 = arith.cmpi sgt, %d1, %c0 : i32
      scf.condition(%8) %sum2, %d1 : i32, i32
    } do {
    ^bb0(%sum3: i32, %d2: i32):
      %9 = warp.shuffle down %row, %sum3, %d2 : !warp.tile<8>, i32
      %sum4 = arith.addi %sum3, %9 : i32
      %d3 = arith.divsi %d2, %c2 : i32
      scf.yield %sum4, %d3 : i32, i32
    }
    %10 = arith.cmpi eq, %threadIdx.x, %c0 : i32
    scf.if %10 {
      %11 = arith.divsi %i, %c8 : i32
      %12 = arith.index_cast %11 : i32 to index
      memref.store %sum1, %out[%12] : memref<?xi32>
    }
    gpu.return
  }
}

// Unwritable: a tile's mask is derived from the lane, so it cannot be misplaced.
