// RUN: %run_kernels %s

// Finds the first 50 of a row. The warp returns from inside the loop.
gpu.module @kernels {
  gpu.func @cf_return_in_loop(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c32 = arith.constant 32 : i32
    %c50 = arith.constant 50 : i32
    %c96 = arith.constant 96 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    %row = arith.divui %4, %c32 : i32
    %5 = arith.cmpi sge, %row, %n : i32
    cf.cond_br %5, ^exit, ^head(%c0 : i32)
  ^head(%base: i32):
    %6 = arith.muli %row, %c96 : i32
    %7 = arith.addi %6, %base : i32
    %8 = warp.rank %w : !warp.lanes<all, 32>
    %9 = arith.addi %7, %8 : i32
    %10 = arith.index_cast %9 : i32 to index
    %11 = memref.load %in[%10] : memref<?xi32>
    %12 = arith.cmpi eq, %11, %c50 : i32
    %13 = warp.ballot %w, %12 : !warp.lanes<all, 32>
    %hit = warp.mask.first %13
    %14 = arith.cmpi sge, %hit, %c0 : i32
    cf.cond_br %14, ^found, ^latch
  ^found:
    %15 = warp.elect %w : !warp.lanes<all, 32>
    scf.if %15 {
      %16 = arith.addi %base, %hit : i32
      %17 = arith.addi %16, %c1 : i32
      %18 = arith.index_cast %row : i32 to index
      memref.store %17, %out[%18] : memref<?xi32>
    }
    gpu.return
  ^latch:
    %next = arith.addi %base, %c32 : i32
    %19 = arith.cmpi slt, %next, %c96 : i32
    cf.cond_br %19, ^head(%next : i32), ^exit
  ^exit:
    gpu.return
  }
}
