// RUN: %run_kernels %s

// In a block that is 32 wide, threadIdx.y numbers the warps, so a loop by y keeps them whole.
gpu.module @kernels {
  gpu.func @warp_id_from_y(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 32, 8, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.thread_id y
    %threadIdx.y = arith.index_cast %1 : index to i32
    %2 = gpu.block_id x
    %blockIdx.x = arith.index_cast %2 : index to i32
    %3 = gpu.block_dim y
    %blockDim.y = arith.index_cast %3 : index to i32
    %4 = gpu.grid_dim x
    %gridDim.x = arith.index_cast %4 : index to i32
    %5 = arith.muli %blockIdx.x, %blockDim.y : i32
    %6 = arith.addi %5, %threadIdx.y : i32
    %7 = arith.muli %gridDim.x, %blockDim.y : i32
    scf.for %row = %6 to %n step %7 : i32 {
      %8 = arith.muli %row, %c32 : i32
      %i = arith.addi %8, %threadIdx.x : i32
      %9 = arith.index_cast %i : i32 to index
      %v = memref.load %in[%9] : memref<?xi32>
      %top, %d = scf.while (%top1 = %v, %d1 = %c16) : (i32, i32) -> (i32, i32) {
        %10 = arith.cmpi sgt, %d1, %c0 : i32
        scf.condition(%10) %top1, %d1 : i32, i32
      } do {
      ^bb0(%top2: i32, %d2: i32):
        %other = warp.shuffle xor %w, %top2, %d2 : !warp.lanes<all, 32>, i32
        %11 = arith.cmpi sgt, %other, %top2 : i32
        %top3 = scf.if %11 -> i32 {
          scf.yield %other : i32
        } else {
          scf.yield %top2 : i32
        }
        %d3 = arith.divsi %d2, %c2 : i32
        scf.yield %top3, %d3 : i32, i32
      }
      %12 = arith.cmpi eq, %v, %top : i32
      %13 = arith.extui %12 : i1 to i32
      memref.store %13, %out[%9] : memref<?xi32>
    }
    gpu.return
  }
}
