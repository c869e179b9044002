// RUN: %run_kernels %s

// A plane of 8 by 8 holds whole warps of either width, so z is uniform.
gpu.module @kernels {
  gpu.func @block_3d(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 8, 8, 2>} {
    %w = warp.entry : !warp.lanes<all>
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.thread_id y
    %threadIdx.y = arith.index_cast %1 : index to i32
    %2 = gpu.thread_id z
    %threadIdx.z = arith.index_cast %2 : index to i32
    %3 = gpu.block_id x
    %blockIdx.x = arith.index_cast %3 : index to i32
    %4 = gpu.block_dim x
    %blockDim.x = arith.index_cast %4 : index to i32
    %5 = gpu.block_dim y
    %blockDim.y = arith.index_cast %5 : index to i32
    %6 = gpu.block_dim z
    %blockDim.z = arith.index_cast %6 : index to i32
    %7 = arith.muli %blockIdx.x, %blockDim.z : i32
    %plane = arith.addi %7, %threadIdx.z : i32
    %8 = arith.cmpi slt, %plane, %n : i32
    scf.if %8 {
      %9 = arith.muli %plane, %blockDim.y : i32
      %10 = arith.addi %9, %threadIdx.y : i32
      %11 = arith.muli %10, %blockDim.x : i32
      %i = arith.addi %11, %threadIdx.x : i32
      %12 = arith.index_cast %i : i32 to index
      %13 = memref.load %in[%12] : memref<?xi32>
      %14 = warp.reduce add %w, %13 : !warp.lanes<all>, i32
      memref.store %14, %out[%12] : memref<?xi32>
    }
    gpu.return
  }
}
