// RUN: %run_kernels %s

// Lanes past the end leave before a ballot. The early exit is a split.
gpu.module @kernels {
  gpu.func @vote_after_exit(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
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
    %inside, %others = warp.diverge %w if %4 : !warp.lanes<all, 32>
    warp.on %inside : !warp.lanes<dyn, 32> {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      %7 = arith.cmpi ne, %6, %c0 : i32
      %votes = warp.ballot %inside, %7 : !warp.lanes<dyn, 32>
      %8 = arith.remui %threadIdx.x, %c32 : i32
      %9 = arith.cmpi eq, %8, %c0 : i32
      scf.if %9 {
        %10 = warp.mask.bits %votes
        %11 = arith.trunci %10 : i64 to i32
        %12 = arith.divsi %i, %c32 : i32
        %13 = arith.index_cast %12 : i32 to index
        memref.store %11, %out[%13] : memref<?xi32>
      }
    }
    %joined = warp.merge %inside, %others : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32>
    gpu.return
  }
}
