// RUN: %run_kernels %s

// Lanes meet again after a loop of their own length. Each warp sums, then warp 0 sums the
// warps.
gpu.module @kernels {
  gpu.func @two_stage_block_reduce(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%part: memref<32xi32, 3>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = gpu.grid_dim x
    %gridDim.x = arith.index_cast %3 : index to i32
    %warpSize = warp.size %w : !warp.lanes<all>
    %lane = arith.remui %threadIdx.x, %warpSize : i32
    %warp = arith.divui %threadIdx.x, %warpSize : i32
    %4 = arith.muli %blockIdx.x, %blockDim.x : i32
    %5 = arith.addi %4, %threadIdx.x : i32
    %6 = arith.muli %gridDim.x, %blockDim.x : i32
    %sum = scf.for %i = %5 to %n step %6 iter_args(%sum1 = %c0) -> (i32) : i32 {
      %7 = arith.index_cast %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      %sum2 = arith.addi %sum1, %8 : i32
      scf.yield %sum2 : i32
    }
    %d = arith.divsi %warpSize, %c2 : i32
    %sum3, %d1 = scf.while (%sum4 = %sum, %d2 = %d) : (i32, i32) -> (i32, i32) {
      %9 = arith.cmpi sgt, %d2, %c0 : i32
      scf.condition(%9) %sum4, %d2 : i32, i32
    } do {
    ^bb0(%sum5: i32, %d3: i32):
      %10 = warp.shuffle down %w, %sum5, %d3 : !warp.lanes<all>, i32
      %sum6 = arith.addi %sum5, %10 : i32
      %d4 = arith.divsi %d3, %c2 : i32
      scf.yield %sum6, %d4 : i32, i32
    }
    %11 = arith.cmpi eq, %lane, %c0 : i32
    scf.if %11 {
      %12 = arith.index_cast %warp : i32 to index
      memref.store %sum3, %part[%12] : memref<32xi32, 3>
    }
    gpu.barrier
    %13 = arith.cmpi eq, %warp, %c0 : i32
    scf.if %13 {
      %14 = arith.divui %blockDim.x, %warpSize : i32
      %15 = arith.cmpi ult, %threadIdx.x, %14 : i32
      %total = scf.if %15 -> i32 {
        %16 = arith.index_cast %lane : i32 to index
        %17 = memref.load %part[%16] : memref<32xi32, 3>
        scf.yield %17 : i32
      } else {
        scf.yield %c0 : i32
      }
      %d5 = arith.divsi %warpSize, %c2 : i32
      %total1, %d6 = scf.while (%total2 = %total, %d7 = %d5) : (i32, i32) -> (i32, i32) {
        %18 = arith.cmpi sgt, %d7, %c0 : i32
        scf.condition(%18) %total2, %d7 : i32, i32
      } do {
      ^bb0(%total3: i32, %d8: i32):
        %19 = warp.shuffle down %w, %total3, %d8 : !warp.lanes<all>, i32
        %total4 = arith.addi %total3, %19 : i32
        %d9 = arith.divsi %d8, %c2 : i32
        scf.yield %total4, %d9 : i32, i32
      }
      %20 = arith.cmpi eq, %lane, %c0 : i32
      scf.if %20 {
        %21 = arith.index_castui %blockIdx.x : i32 to index
        memref.store %total1, %out[%21] : memref<?xi32>
      }
    }
    gpu.return
  }
}
