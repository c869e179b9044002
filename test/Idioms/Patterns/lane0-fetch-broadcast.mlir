// RUN: %run_kernels %s

// Lane 0 takes rows from a queue. The others read the row from it, so all leave the loop at
// once.
gpu.module @kernels {
  gpu.func @lane0_fetch_broadcast(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %c0_index = arith.constant 0 : index
    %true = arith.constant true
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %row = scf.while : () -> i32 {
      %1 = arith.cmpi eq, %lane, %c0 : i32
      %row1 = scf.if %1 -> i32 {
        %row2 = memref.atomic_rmw addi %c1, %out[%c0_index] : (i32, memref<?xi32>) -> i32
        scf.yield %row2 : i32
      } else {
        scf.yield %c0 : i32
      }
      %row3 = warp.shuffle idx %w, %row1, %c0 : !warp.lanes<all, 32>, i32
      %2 = arith.cmpi sge, %row3, %n : i32
      %3 = arith.xori %2, %true : i1
      scf.condition(%3) %row3 : i32
    } do {
    ^bb0(%row4: i32):
      %4 = arith.muli %row4, %c32 : i32
      %5 = arith.addi %4, %lane : i32
      %6 = arith.index_cast %5 : i32 to index
      %sum = memref.load %in[%6] : memref<?xi32>
      %sum1, %d = scf.while (%sum2 = %sum, %d1 = %c16) : (i32, i32) -> (i32, i32) {
        %7 = arith.cmpi sgt, %d1, %c0 : i32
        scf.condition(%7) %sum2, %d1 : i32, i32
      } do {
      ^bb0(%sum3: i32, %d2: i32):
        %8 = warp.shuffle xor %w, %sum3, %d2 : !warp.lanes<all, 32>, i32
        %sum4 = arith.addi %sum3, %8 : i32
        %d3 = arith.divsi %d2, %c2 : i32
        scf.yield %sum4, %d3 : i32, i32
      }
      %9 = arith.cmpi eq, %lane, %c0 : i32
      scf.if %9 {
        %10 = arith.addi %c1, %row4 : i32
        %11 = arith.index_cast %10 : i32 to index
        memref.store %sum1, %out[%11] : memref<?xi32>
      }
      scf.yield
    }
    gpu.return
  }
}
