// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A sum of the block. All of warp 0 runs the second stage, with zero where it has no part.
gpu.module @kernels {
  gpu.func @source_outside_mask(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%part: memref<8xi32, 3>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c8 = arith.constant 8 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %c256 = arith.constant 256 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.muli %blockIdx.x, %c256 : i32
    %i = arith.addi %2, %threadIdx.x : i32
    %3 = arith.cmpi slt, %i, %n : i32
    %sum = scf.if %3 -> i32 {
      %4 = arith.index_cast %i : i32 to index
      %5 = memref.load %in[%4] : memref<?xi32>
      scf.yield %5 : i32
    } else {
      scf.yield %c0 : i32
    }
    %sum1, %d = scf.while (%sum2 = %sum, %d1 = %c16) : (i32, i32) -> (i32, i32) {
      %6 = arith.cmpi sgt, %d1, %c0 : i32
      scf.condition(%6) %sum2, %d1 : i32, i32
    } do {
    ^bb0(%sum3: i32, %d2: i32):
      %7 = warp.shuffle down %w, %sum3, %d2 : !warp.lanes<all, 32>, i32
      %sum4 = arith.addi %sum3, %7 : i32
      %d3 = arith.divsi %d2, %c2 : i32
      scf.yield %sum4, %d3 : i32, i32
    }
    %8 = arith.remsi %threadIdx.x, %c32 : i32
    %9 = arith.cmpi eq, %8, %c0 : i32
    scf.if %9 {
      %10 = arith.divsi %threadIdx.x, %c32 : i32
      %11 = arith.index_cast %10 : i32 to index
      memref.store %sum1, %part[%11] : memref<8xi32, 3>
    }
    gpu.barrier
    %12 = arith.cmpi slt, %threadIdx.x, %c32 : i32
    %sum5 = scf.if %12 -> i32 {
      %13 = arith.cmpi slt, %threadIdx.x, %c8 : i32
      %sum6 = scf.if %13 -> i32 {
        %14 = arith.index_cast %threadIdx.x : i32 to index
        %15 = memref.load %part[%14] : memref<8xi32, 3>
        scf.yield %15 : i32
      } else {
        scf.yield %c0 : i32
      }
      %sum7, %e = scf.while (%sum8 = %sum6, %e1 = %c16) : (i32, i32) -> (i32, i32) {
        %16 = arith.cmpi sgt, %e1, %c0 : i32
        scf.condition(%16) %sum8, %e1 : i32, i32
      } do {
      ^bb0(%sum9: i32, %e2: i32):
        %17 = warp.shuffle down %w, %sum9, %e2 : !warp.lanes<all, 32>, i32
        %sum10 = arith.addi %sum9, %17 : i32
        %e3 = arith.divsi %e2, %c2 : i32
        scf.yield %sum10, %e3 : i32, i32
      }
      scf.yield %sum7 : i32
    } else {
      scf.yield %sum1 : i32
    }
    %18 = arith.cmpi eq, %threadIdx.x, %c0 : i32
    scf.if %18 {
      %19 = arith.index_castui %blockIdx.x : i32 to index
      memref.store %sum5, %out[%19] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: eight lanes run the second stage, and read 16 lanes up.
gpu.module @kernels {
  gpu.func @source_outside_mask(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%part: memref<8xi32, 3>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c8 = arith.constant 8 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %c256 = arith.constant 256 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.muli %blockIdx.x, %c256 : i32
    %i = arith.addi %2, %threadIdx.x : i32
    %3 = arith.cmpi slt, %i, %n : i32
    %sum = scf.if %3 -> i32 {
      %4 = arith.index_cast %i : i32 to index
      %5 = memref.load %in[%4] : memref<?xi32>
      scf.yield %5 : i32
    } else {
      scf.yield %c0 : i32
    }
    %sum1, %d = scf.while (%sum2 = %sum, %d1 = %c16) : (i32, i32) -> (i32, i32) {
      %6 = arith.cmpi sgt, %d1, %c0 : i32
      scf.condition(%6) %sum2, %d1 : i32, i32
    } do {
    ^bb0(%sum3: i32, %d2: i32):
      %7 = warp.shuffle down %w, %sum3, %d2 : !warp.lanes<all, 32>, i32
      %sum4 = arith.addi %sum3, %7 : i32
      %d3 = arith.divsi %d2, %c2 : i32
      scf.yield %sum4, %d3 : i32, i32
    }
    %8 = arith.remsi %threadIdx.x, %c32 : i32
    %9 = arith.cmpi eq, %8, %c0 : i32
    scf.if %9 {
      %10 = arith.divsi %threadIdx.x, %c32 : i32
      %11 = arith.index_cast %10 : i32 to index
      memref.store %sum1, %part[%11] : memref<8xi32, 3>
    }
    gpu.barrier
    %12 = arith.cmpi slt, %threadIdx.x, %c8 : i32
    %few, %others = warp.diverge %w if %12 : !warp.lanes<all, 32>
    %sum5 = warp.on %few : !warp.lanes<dyn, 32> -> i32 {
      %13 = arith.index_cast %threadIdx.x : i32 to index
      %sum6 = memref.load %part[%13] : memref<8xi32, 3>
      %sum7, %e = scf.while (%sum8 = %sum6, %e1 = %c16) : (i32, i32) -> (i32, i32) {
        %14 = arith.cmpi sgt, %e1, %c0 : i32
        scf.condition(%14) %sum8, %e1 : i32, i32
      } do {
      ^bb0(%sum9: i32, %e2: i32):
        // expected-error @below {{[source]}}
        %15 = warp.shuffle down %few, %sum9, %e2 : !warp.lanes<dyn, 32>, i32
        %sum10 = arith.addi %sum9, %15 : i32
        %e3 = arith.divsi %e2, %c2 : i32
        scf.yield %sum10, %e3 : i32, i32
      }
      warp.yield %sum7 : i32
    }
    %joined, %sum11 = warp.merge %few(%sum5), %others(%sum1)
        : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32> -> i32
    %16 = arith.cmpi eq, %threadIdx.x, %c0 : i32
    scf.if %16 {
      %17 = arith.index_castui %blockIdx.x : i32 to index
      memref.store %sum11, %out[%17] : memref<?xi32>
    }
    gpu.return
  }
}
