// RUN: %run_kernels %s

// A grid-stride loop that counts by the block's first index, so no lane misses a ballot.
gpu.module @kernels {
  gpu.func @grid_stride_uniform_bounds(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %false = arith.constant false
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = gpu.grid_dim x
    %gridDim.x = arith.index_cast %3 : index to i32
    %4 = arith.muli %blockIdx.x, %blockDim.x : i32
    %5 = arith.muli %gridDim.x, %blockDim.x : i32
    scf.for %base = %4 to %n step %5 : i32 {
      %i = arith.addi %base, %threadIdx.x : i32
      %6 = arith.cmpi slt, %i, %n : i32
      %7 = scf.if %6 -> i1 {
        %8 = arith.index_cast %i : i32 to index
        %9 = memref.load %in[%8] : memref<?xi32>
        %10 = arith.cmpi sgt, %9, %c0 : i32
        scf.yield %10 : i1
      } else {
        scf.yield %false : i1
      }
      %votes = warp.ballot %w, %7 : !warp.lanes<all, 32>
      %11 = arith.remui %threadIdx.x, %c32 : i32
      %12 = arith.cmpi eq, %11, %c0 : i32
      %13 = arith.cmpi slt, %i, %n : i32
      %14 = arith.andi %12, %13 : i1
      scf.if %14 {
        %15 = warp.mask.bits %votes
        %16 = arith.trunci %15 : i64 to i32
        %17 = arith.divsi %i, %c32 : i32
        %18 = arith.index_cast %17 : i32 to index
        memref.store %16, %out[%18] : memref<?xi32>
      }
    }
    gpu.return
  }
}
