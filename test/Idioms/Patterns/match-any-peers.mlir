// RUN: %run_kernels %s

// Lanes with one bin form a group, whose leader takes tickets for all of them.
gpu.module @kernels {
  gpu.func @match_any_peers(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c15 = arith.constant 15 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %4 = arith.cmpi slt, %i, %n : i32
    %inside, %others = warp.diverge %w if %4 : !warp.lanes<all, 32>
    warp.on %inside : !warp.lanes<dyn, 32> {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      %bin = arith.andi %6, %c15 : i32
      %peers = warp.match %inside, %bin : !warp.lanes<dyn, 32>, i32
      %leader = warp.mask.first %peers
      %7 = arith.cmpi eq, %lane, %leader : i32
      %ticket = scf.if %7 -> i32 {
        %8 = warp.mask.count %peers
        %9 = arith.index_cast %bin : i32 to index
        %ticket1 = memref.atomic_rmw addi %8, %out[%9] : (i32, memref<?xi32>) -> i32
        scf.yield %ticket1 : i32
      } else {
        scf.yield %c0 : i32
      }
      %sameBin = warp.group %inside by %bin : !warp.lanes<dyn, 32>, i32
      %ticket2 = warp.shuffle idx %sameBin, %ticket, %leader or %c0 : !warp.lanes<dyn, 32>, i32
      %10 = warp.mask.count_below %peers, %lane
      %11 = arith.addi %ticket2, %10 : i32
      %12 = arith.addi %c16, %i : i32
      %13 = arith.index_cast %12 : i32 to index
      memref.store %11, %out[%13] : memref<?xi32>
    }
    %joined = warp.merge %inside, %others : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32>
    gpu.return
  }
}
