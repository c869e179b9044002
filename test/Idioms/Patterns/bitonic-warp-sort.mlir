// RUN: %run_kernels %s

// A bitonic network: each exchange has the whole warp, and only then do lanes branch.
gpu.module @kernels {
  gpu.func @bitonic_warp_sort(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c32 = arith.constant 32 : i32
    %intMax = arith.constant 2147483647 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.muli %blockIdx.x, %c32 : i32
    %i = arith.addi %2, %threadIdx.x : i32
    %3 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %3 -> i32 {
      %4 = arith.index_cast %i : i32 to index
      %5 = memref.load %in[%4] : memref<?xi32>
      scf.yield %5 : i32
    } else {
      scf.yield %intMax : i32
    }
    %v1, %span = scf.while (%v2 = %v, %span1 = %c2) : (i32, i32) -> (i32, i32) {
      %6 = arith.cmpi sle, %span1, %c32 : i32
      scf.condition(%6) %v2, %span1 : i32, i32
    } do {
    ^bb0(%v3: i32, %span2: i32):
      %d = arith.divsi %span2, %c2 : i32
      %v4, %d1 = scf.while (%v5 = %v3, %d2 = %d) : (i32, i32) -> (i32, i32) {
        %7 = arith.cmpi sgt, %d2, %c0 : i32
        scf.condition(%7) %v5, %d2 : i32, i32
      } do {
      ^bb0(%v6: i32, %d3: i32):
        %other = warp.shuffle xor %w, %v6, %d3 : !warp.lanes<all, 32>, i32
        %8 = arith.andi %threadIdx.x, %span2 : i32
        %9 = arith.cmpi eq, %8, %c0 : i32
        %10 = arith.andi %threadIdx.x, %d3 : i32
        %11 = arith.cmpi eq, %10, %c0 : i32
        %keepsLow = arith.cmpi eq, %9, %11 : i1
        %12 = arith.cmpi slt, %other, %v6 : i32
        %13 = arith.cmpi sgt, %other, %v6 : i32
        %14 = arith.select %keepsLow, %12, %13 : i1
        %v7 = scf.if %14 -> i32 {
          scf.yield %other : i32
        } else {
          scf.yield %v6 : i32
        }
        %d4 = arith.divsi %d3, %c2 : i32
        scf.yield %v7, %d4 : i32, i32
      }
      %span3 = arith.muli %span2, %c2 : i32
      scf.yield %v4, %span3 : i32, i32
    }
    %15 = arith.cmpi slt, %i, %n : i32
    scf.if %15 {
      %16 = arith.index_cast %i : i32 to index
      memref.store %v1, %out[%16] : memref<?xi32>
    }
    gpu.return
  }
}
