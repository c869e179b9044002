// RUN: %run_kernels %s

// Warps stride over rows in a `while` loop.
gpu.module @kernels {
  gpu.func @grid_stride_rows(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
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
    %tid = arith.addi %4, %threadIdx.x : i32
    %row = arith.divui %tid, %c32 : i32
    %5 = arith.muli %gridDim.x, %blockDim.x : i32
    %warps = arith.divui %5, %c32 : i32
    %row1 = scf.while (%row2 = %row) : (i32) -> i32 {
      %6 = arith.cmpi slt, %row2, %n : i32
      scf.condition(%6) %row2 : i32
    } do {
    ^bb0(%row3: i32):
      %7 = arith.muli %row3, %c32 : i32
      %8 = arith.remui %threadIdx.x, %c32 : i32
      %i = arith.addi %7, %8 : i32
      %9 = arith.index_cast %i : i32 to index
      %10 = memref.load %in[%9] : memref<?xi32>
      %11 = warp.reduce add %w, %10 : !warp.lanes<all, 32>, i32
      memref.store %11, %out[%9] : memref<?xi32>
      %row4 = arith.addi %row3, %warps : i32
      scf.yield %row4 : i32
    }
    gpu.return
  }
}
