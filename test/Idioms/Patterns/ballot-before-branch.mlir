// RUN: %run_kernels %s

// The ballot of a condition names the lanes that work together under it.
gpu.module @kernels {
  gpu.func @ballot_before_branch(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %4 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %7 = arith.cmpi sgt, %v, %c0 : i32
    %positive = warp.ballot %w, %7 : !warp.lanes<all, 32>
    %yes, %others = warp.diverge %w by %positive : !warp.lanes<all, 32>
    warp.on %yes : !warp.lanes<dyn, 32> {
      %least = warp.reduce minsi %yes, %v : !warp.lanes<dyn, 32>, i32
      %first = warp.broadcast %yes, %v : !warp.lanes<dyn, 32>, i32
      %8 = arith.subi %first, %least : i32
      %9 = arith.index_cast %i : i32 to index
      memref.store %8, %out[%9] : memref<?xi32>
    }
    %joined = warp.merge %yes, %others : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32>
    warp.sync %w : !warp.lanes<all, 32>
    gpu.return
  }
}
