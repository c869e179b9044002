// RUN: %run_kernels %s

// The trip count comes from memory, but a whole warp loads it from one address.
gpu.module @kernels {
  gpu.func @loaded_row_length(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c32 = arith.constant 32 : i32
    %c255 = arith.constant 255 : i32
    %c256 = arith.constant 256 : i32
    %false = arith.constant false
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    %row = arith.divui %4, %c32 : i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %5 = arith.cmpi slt, %row, %n : i32
    scf.if %5 {
      %6 = arith.muli %row, %c256 : i32
      %7 = arith.index_cast %6 : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      %length = arith.andi %8, %c255 : i32
      %count = scf.for %base = %c0 to %length step %c32 iter_args(%count1 = %c0) -> (i32) : i32 {
        %9 = arith.addi %base, %lane : i32
        %10 = arith.cmpi slt, %9, %length : i32
        %hit = scf.if %10 -> i1 {
          %11 = arith.muli %row, %c256 : i32
          %12 = arith.addi %11, %c1 : i32
          %13 = arith.addi %12, %base : i32
          %14 = arith.addi %13, %lane : i32
          %15 = arith.index_cast %14 : i32 to index
          %16 = memref.load %in[%15] : memref<?xi32>
          %17 = arith.cmpi sgt, %16, %c0 : i32
          scf.yield %17 : i1
        } else {
          scf.yield %false : i1
        }
        %18 = warp.ballot %w, %hit : !warp.lanes<all, 32>
        %19 = warp.mask.count %18
        %count2 = arith.addi %count1, %19 : i32
        scf.yield %count2 : i32
      }
      %20 = arith.cmpi eq, %lane, %c0 : i32
      scf.if %20 {
        %21 = arith.index_cast %row : i32 to index
        memref.store %count, %out[%21] : memref<?xi32>
      }
    }
    gpu.return
  }
}
