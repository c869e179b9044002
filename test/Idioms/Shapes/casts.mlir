// RUN: %run_kernels %s

// The row goes through index, i64, i32 and i16, as mixed front ends make it.
gpu.module @kernels {
  gpu.func @casts(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c6_i64 = arith.constant 6 : i64
    %c128_i64 = arith.constant 128 : i64
    %0 = gpu.block_id x
    %blockIdx.x = arith.index_cast %0 : index to i32
    %tid = gpu.thread_id x
    %narrow = arith.index_cast %tid : index to i16
    %wide = arith.extsi %narrow : i16 to i64
    %block = arith.extui %blockIdx.x : i32 to i64
    %1 = arith.muli %block, %c128_i64 : i64
    %i = arith.addi %1, %wide : i64
    %row = arith.shrsi %i, %c6_i64 : i64
    %row1 = arith.trunci %row : i64 to i32
    %2 = arith.index_cast %row1 : i32 to index
    %3 = arith.index_cast %n : i32 to index
    %4 = arith.cmpi ult, %2, %3 : index
    scf.if %4 {
      %at = arith.index_cast %i : i64 to index
      %5 = memref.load %in[%at] : memref<?xi32>
      %6 = warp.reduce add %w, %5 : !warp.lanes<all>, i32
      memref.store %6, %out[%at] : memref<?xi32>
    }
    gpu.return
  }
}
