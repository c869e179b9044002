// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Six lanes have a weight. All 32 run the butterfly, the others with zero.
gpu.module @kernels {
  gpu.func @reduce_inside_lane_guard(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c6 = arith.constant 6 : i32
    %c16 = arith.constant 16 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.cmpi sge, %blockIdx.x, %n : i32
    cf.cond_br %2, ^exit, ^body
  ^body:
    %3 = arith.cmpi slt, %threadIdx.x, %c6 : i32
    %weight = scf.if %3 -> i32 {
      %4 = arith.muli %blockIdx.x, %c6 : i32
      %5 = arith.addi %4, %threadIdx.x : i32
      %6 = arith.index_cast %5 : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      scf.yield %7 : i32
    } else {
      scf.yield %c0 : i32
    }
    %total, %d = scf.while (%total1 = %weight, %d1 = %c16) : (i32, i32) -> (i32, i32) {
      %8 = arith.cmpi sgt, %d1, %c0 : i32
      scf.condition(%8) %total1, %d1 : i32, i32
    } do {
    ^bb0(%total2: i32, %d2: i32):
      %9 = warp.shuffle xor %w, %total2, %d2 : !warp.lanes<all, 32>, i32
      %total3 = arith.addi %total2, %9 : i32
      %d3 = arith.divsi %d2, %c2 : i32
      scf.yield %total3, %d3 : i32, i32
    }
    %10 = arith.cmpi slt, %threadIdx.x, %c6 : i32
    scf.if %10 {
      %11 = arith.subi %total, %weight : i32
      %12 = arith.muli %blockIdx.x, %c6 : i32
      %13 = arith.addi %12, %threadIdx.x : i32
      %14 = arith.index_cast %13 : i32 to index
      memref.store %11, %out[%14] : memref<?xi32>
    }
    cf.br ^exit
  ^exit:
    gpu.return
  }
}

// -----

// The fault: the butterfly is inside the guard.
gpu.module @kernels {
  gpu.func @reduce_inside_lane_guard(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c6 = arith.constant 6 : i32
    %c16 = arith.constant 16 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.cmpi sge, %blockIdx.x, %n : i32
    cf.cond_br %2, ^exit, ^body
  ^body:
    %3 = arith.cmpi slt, %threadIdx.x, %c6 : i32
    scf.if %3 {
      %4 = arith.muli %blockIdx.x, %c6 : i32
      %5 = arith.addi %4, %threadIdx.x : i32
      %6 = arith.index_cast %5 : i32 to index
      %weight = memref.load %in[%6] : memref<?xi32>
      %total, %d = scf.while (%total1 = %weight, %d1 = %c16) : (i32, i32) -> (i32, i32) {
        %7 = arith.cmpi sgt, %d1, %c0 : i32
        scf.condition(%7) %total1, %d1 : i32, i32
      } do {
      ^bb0(%total2: i32, %d2: i32):
        // expected-error @+2 {{lanes 6-31, which skip it [uniform]}}
        // FAULT: waits for
        %8 = warp.shuffle xor %w, %total2, %d2 : !warp.lanes<all, 32>, i32
        %total3 = arith.addi %total2, %8 : i32
        %d3 = arith.divsi %d2, %c2 : i32
        scf.yield %total3, %d3 : i32, i32
      }
      %9 = arith.subi %total, %weight : i32
      %10 = arith.muli %blockIdx.x, %c6 : i32
      %11 = arith.addi %10, %threadIdx.x : i32
      %12 = arith.index_cast %11 : i32 to index
      memref.store %9, %out[%12] : memref<?xi32>
    }
    cf.br ^exit
  ^exit:
    gpu.return
  }
}
