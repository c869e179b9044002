// RUN: %run_kernels %s

// The first `count` lanes sum by shuffles, and drop what they read from beyond them.
gpu.module @kernels {
  gpu.func @guarded_shuffle_down(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.muli %blockIdx.x, %c32 : i32
    %count = arith.subi %n, %2 : i32
    %3 = arith.cmpi slt, %threadIdx.x, %count : i32
    %live, %others = warp.diverge %w if %3 : !warp.lanes<all, 32>
    warp.on %live : !warp.lanes<dyn, 32> {
      %4 = arith.muli %blockIdx.x, %c32 : i32
      %5 = arith.addi %4, %threadIdx.x : i32
      %6 = arith.index_castui %5 : i32 to index
      %sum = memref.load %in[%6] : memref<?xi32>
      %sum1, %d = scf.while (%sum2 = %sum, %d1 = %c16) : (i32, i32) -> (i32, i32) {
        %7 = arith.cmpi sgt, %d1, %c0 : i32
        scf.condition(%7) %sum2, %d1 : i32, i32
      } do {
      ^bb0(%sum3: i32, %d2: i32):
        %other = warp.shuffle down %live, %sum3, %d2 or %c0 : !warp.lanes<dyn, 32>, i32
        %8 = arith.addi %threadIdx.x, %d2 : i32
        %9 = arith.cmpi slt, %8, %count : i32
        %sum4 = scf.if %9 -> i32 {
          %sum5 = arith.addi %sum3, %other : i32
          scf.yield %sum5 : i32
        } else {
          scf.yield %sum3 : i32
        }
        %d3 = arith.divsi %d2, %c2 : i32
        scf.yield %sum4, %d3 : i32, i32
      }
      %10 = arith.cmpi eq, %threadIdx.x, %c0 : i32
      scf.if %10 {
        %11 = arith.index_castui %blockIdx.x : i32 to index
        memref.store %sum1, %out[%11] : memref<?xi32>
      }
    }
    %joined = warp.merge %live, %others : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32>
    gpu.return
  }
}
