// RUN: %run_kernels %s

// The lanes that keep an item share one atomic. Their set comes from a split, not from the
// hardware's active mask, so the loop runs until the last lane is done.
gpu.module @kernels {
  gpu.func @warp_aggregated_atomic(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c0_index = arith.constant 0 : index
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
    %i = arith.addi %4, %threadIdx.x : i32
    %i1 = scf.while (%i2 = %i) : (i32) -> i32 {
      %5 = arith.cmpi slt, %i2, %n : i32
      %6 = warp.vote any %w, %5 : !warp.lanes<all>
      scf.condition(%6) %i2 : i32
    } do {
    ^bb0(%i3: i32):
      %7 = arith.cmpi slt, %i3, %n : i32
      %8 = scf.if %7 -> i1 {
        %9 = arith.index_cast %i3 : i32 to index
        %10 = memref.load %in[%9] : memref<?xi32>
        %11 = arith.remsi %10, %c2 : i32
        %12 = arith.cmpi ne, %11, %c0 : i32
        scf.yield %12 : i1
      } else {
        scf.yield %false : i1
      }
      %here, %others = warp.diverge %w if %8 : !warp.lanes<all>
      warp.on %here : !warp.lanes<dyn> {
        %place = warp.rank %here : !warp.lanes<dyn>
        %13 = arith.cmpi eq, %place, %c0 : i32
        %start = scf.if %13 -> i32 {
          %14 = warp.size %here : !warp.lanes<dyn>
          %start1 = memref.atomic_rmw addi %14, %out[%c0_index] : (i32, memref<?xi32>) -> i32
          scf.yield %start1 : i32
        } else {
          scf.yield %c0 : i32
        }
        %start2 = warp.broadcast %here, %start : !warp.lanes<dyn>, i32
        %15 = arith.addi %c1, %start2 : i32
        %16 = arith.addi %15, %place : i32
        %17 = arith.index_cast %16 : i32 to index
        memref.store %i3, %out[%17] : memref<?xi32>
      }
      %joined = warp.merge %here, %others : !warp.lanes<dyn>, !warp.lanes<dyn>
      %18 = arith.muli %gridDim.x, %blockDim.x : i32
      %i4 = arith.addi %i3, %18 : i32
      scf.yield %i4 : i32
    }
    gpu.return
  }
}
