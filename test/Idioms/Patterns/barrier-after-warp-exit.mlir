// RUN: %run_kernels %s

// Warps without a row do nothing. The barrier stands between two guards, since only some chips
// count a warp that has exited as arrived.
gpu.module @kernels {
  gpu.func @barrier_after_warp_exit(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%rows: memref<128xi32, 3>) kernel
      attributes {known_block_size = array<i32: 32, 4, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c4 = arith.constant 4 : i32
    %c31 = arith.constant 31 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.thread_id y
    %threadIdx.y = arith.index_cast %1 : index to i32
    %2 = gpu.block_id x
    %blockIdx.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %c4 : i32
    %row = arith.addi %3, %threadIdx.y : i32
    %hasRow = arith.cmpi slt, %row, %n : i32
    scf.if %hasRow {
      %4 = arith.muli %row, %c32 : i32
      %5 = arith.addi %4, %threadIdx.x : i32
      %6 = arith.index_castui %5 : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      %8 = arith.muli %threadIdx.y, %c32 : i32
      %9 = arith.addi %8, %threadIdx.x : i32
      %10 = arith.index_castui %9 : i32 to index
      memref.store %7, %rows[%10] : memref<128xi32, 3>
    }
    gpu.barrier
    scf.if %hasRow {
      %11 = arith.muli %threadIdx.y, %c32 : i32
      %12 = arith.subi %c31, %threadIdx.x : i32
      %13 = arith.addi %11, %12 : i32
      %14 = arith.index_castui %13 : i32 to index
      %15 = memref.load %rows[%14] : memref<128xi32, 3>
      %16 = arith.muli %row, %c32 : i32
      %17 = arith.addi %16, %threadIdx.x : i32
      %18 = arith.index_castui %17 : i32 to index
      memref.store %15, %out[%18] : memref<?xi32>
    }
    gpu.return
  }
}
