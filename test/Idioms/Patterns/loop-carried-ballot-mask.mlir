// RUN: %run_kernels %s

// Each round narrows the mask of the lanes that still loop. A mask is data, so the loop carries
// it and each round splits by it.
gpu.module @kernels {
  gpu.func @loop_carried_ballot_mask(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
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
    %3 = gpu.grid_dim x
    %gridDim.x = arith.index_cast %3 : index to i32
    %4 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %4, %threadIdx.x : i32
    %5 = arith.cmpi slt, %i, %n : i32
    %looping = warp.ballot %w, %5 : !warp.lanes<all, 32>
    %i1, %looping1 = scf.while (%i2 = %i, %looping2 = %looping)
        : (i32, !warp.mask) -> (i32, !warp.mask) {
      %6 = warp.mask.count %looping2
      %7 = arith.cmpi ne, %6, %c0 : i32
      scf.condition(%7) %i2, %looping2 : i32, !warp.mask
    } do {
    ^bb0(%i3: i32, %looping3: !warp.mask):
      %live, %others = warp.diverge %w by %looping3 : !warp.lanes<all, 32>
      %i4 = warp.on %live : !warp.lanes<dyn, 32> -> i32 {
        %8 = arith.index_cast %i3 : i32 to index
        %9 = memref.load %in[%8] : memref<?xi32>
        %10 = arith.cmpi sge, %9, %c0 : i32
        %votes = warp.ballot %live, %10 : !warp.lanes<dyn, 32>
        %11 = arith.remui %threadIdx.x, %c32 : i32
        %12 = arith.cmpi eq, %11, %c0 : i32
        scf.if %12 {
          %13 = warp.mask.bits %votes
          %14 = arith.trunci %13 : i64 to i32
          %15 = arith.divsi %i3, %c32 : i32
          %16 = arith.index_cast %15 : i32 to index
          memref.store %14, %out[%16] : memref<?xi32>
        }
        %17 = arith.muli %gridDim.x, %blockDim.x : i32
        %i5 = arith.addi %i3, %17 : i32
        warp.yield %i5 : i32
      }
      %joined, %i6 = warp.merge %live(%i4), %others(%i3)
          : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32> -> i32
      %18 = arith.cmpi slt, %i6, %n : i32
      %looping4 = warp.ballot %w, %18 : !warp.lanes<all, 32>
      scf.yield %i6, %looping4 : i32, !warp.mask
    }
    gpu.barrier
    gpu.return
  }
}
