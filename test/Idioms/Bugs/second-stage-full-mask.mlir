// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A prefix sum of the block. The second stage runs on a split of its eight lanes.
gpu.module @kernels {
  gpu.func @second_stage_full_mask(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%totals: memref<8xi32, 3>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c8 = arith.constant 8 : i32
    %c31 = arith.constant 31 : i32
    %c32 = arith.constant 32 : i32
    %c256 = arith.constant 256 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %lane = arith.remsi %threadIdx.x, %c32 : i32
    %2 = arith.muli %blockIdx.x, %c256 : i32
    %i = arith.addi %2, %threadIdx.x : i32
    %3 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %3 -> i32 {
      %4 = arith.index_cast %i : i32 to index
      %5 = memref.load %in[%4] : memref<?xi32>
      scf.yield %5 : i32
    } else {
      scf.yield %c0 : i32
    }
    %v1, %d = scf.while (%v2 = %v, %d1 = %c1) : (i32, i32) -> (i32, i32) {
      %6 = arith.cmpi slt, %d1, %c32 : i32
      scf.condition(%6) %v2, %d1 : i32, i32
    } do {
    ^bb0(%v3: i32, %d2: i32):
      %below = warp.shuffle up %w, %v3, %d2 : !warp.lanes<all, 32>, i32
      %7 = arith.cmpi sge, %lane, %d2 : i32
      %v4 = scf.if %7 -> i32 {
        %v5 = arith.addi %v3, %below : i32
        scf.yield %v5 : i32
      } else {
        scf.yield %v3 : i32
      }
      %d3 = arith.muli %d2, %c2 : i32
      scf.yield %v4, %d3 : i32, i32
    }
    %8 = arith.cmpi eq, %lane, %c31 : i32
    scf.if %8 {
      %9 = arith.divsi %threadIdx.x, %c32 : i32
      %10 = arith.index_cast %9 : i32 to index
      memref.store %v1, %totals[%10] : memref<8xi32, 3>
    }
    gpu.barrier
    %11 = arith.cmpi slt, %threadIdx.x, %c8 : i32
    %few, %others = warp.diverge %w if %11 : !warp.lanes<all, 32>
    warp.on %few : !warp.lanes<dyn, 32> {
      %12 = arith.index_cast %threadIdx.x : i32 to index
      %t = memref.load %totals[%12] : memref<8xi32, 3>
      %t1, %e = scf.while (%t2 = %t, %e1 = %c1) : (i32, i32) -> (i32, i32) {
        %13 = arith.cmpi slt, %e1, %c8 : i32
        scf.condition(%13) %t2, %e1 : i32, i32
      } do {
      ^bb0(%t3: i32, %e2: i32):
        %below1 = warp.shuffle up %few, %t3, %e2 or %c0 : !warp.lanes<dyn, 32>, i32
        %14 = arith.cmpi sge, %threadIdx.x, %e2 : i32
        %t4 = scf.if %14 -> i32 {
          %t5 = arith.addi %t3, %below1 : i32
          scf.yield %t5 : i32
        } else {
          scf.yield %t3 : i32
        }
        %e3 = arith.muli %e2, %c2 : i32
        scf.yield %t4, %e3 : i32, i32
      }
      memref.store %t1, %totals[%12] : memref<8xi32, 3>
    }
    %joined = warp.merge %few, %others : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32>
    gpu.barrier
    %15 = arith.cmpi slt, %i, %n : i32
    scf.if %15 {
      %16 = arith.cmpi sge, %threadIdx.x, %c32 : i32
      %17 = scf.if %16 -> i32 {
        %18 = arith.divsi %threadIdx.x, %c32 : i32
        %19 = arith.subi %18, %c1 : i32
        %20 = arith.index_cast %19 : i32 to index
        %21 = memref.load %totals[%20] : memref<8xi32, 3>
        scf.yield %21 : i32
      } else {
        scf.yield %c0 : i32
      }
      %22 = arith.addi %v1, %17 : i32
      %23 = arith.index_cast %i : i32 to index
      memref.store %22, %out[%23] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: eight lanes run shuffles of the whole warp.
gpu.module @kernels {
  gpu.func @second_stage_full_mask(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%totals: memref<8xi32, 3>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c8 = arith.constant 8 : i32
    %c31 = arith.constant 31 : i32
    %c32 = arith.constant 32 : i32
    %c256 = arith.constant 256 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %lane = arith.remsi %threadIdx.x, %c32 : i32
    %2 = arith.muli %blockIdx.x, %c256 : i32
    %i = arith.addi %2, %threadIdx.x : i32
    %3 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %3 -> i32 {
      %4 = arith.index_cast %i : i32 to index
      %5 = memref.load %in[%4] : memref<?xi32>
      scf.yield %5 : i32
    } else {
      scf.yield %c0 : i32
    }
    %v1, %d = scf.while (%v2 = %v, %d1 = %c1) : (i32, i32) -> (i32, i32) {
      %6 = arith.cmpi slt, %d1, %c32 : i32
      scf.condition(%6) %v2, %d1 : i32, i32
    } do {
    ^bb0(%v3: i32, %d2: i32):
      %below = warp.shuffle up %w, %v3, %d2 : !warp.lanes<all, 32>, i32
      %7 = arith.cmpi sge, %lane, %d2 : i32
      %v4 = scf.if %7 -> i32 {
        %v5 = arith.addi %v3, %below : i32
        scf.yield %v5 : i32
      } else {
        scf.yield %v3 : i32
      }
      %d3 = arith.muli %d2, %c2 : i32
      scf.yield %v4, %d3 : i32, i32
    }
    %8 = arith.cmpi eq, %lane, %c31 : i32
    scf.if %8 {
      %9 = arith.divsi %threadIdx.x, %c32 : i32
      %10 = arith.index_cast %9 : i32 to index
      memref.store %v1, %totals[%10] : memref<8xi32, 3>
    }
    gpu.barrier
    %11 = arith.cmpi slt, %threadIdx.x, %c8 : i32
    scf.if %11 {
      %12 = arith.index_cast %threadIdx.x : i32 to index
      %t = memref.load %totals[%12] : memref<8xi32, 3>
      %t1, %e = scf.while (%t2 = %t, %e1 = %c1) : (i32, i32) -> (i32, i32) {
        %13 = arith.cmpi slt, %e1, %c8 : i32
        scf.condition(%13) %t2, %e1 : i32, i32
      } do {
      ^bb0(%t3: i32, %e2: i32):
        // expected-error @+2 {{lanes 8-31, which skip it [uniform]}}
        // FAULT: waits for
        %below1 = warp.shuffle up %w, %t3, %e2 : !warp.lanes<all, 32>, i32
        %14 = arith.cmpi sge, %threadIdx.x, %e2 : i32
        %t4 = scf.if %14 -> i32 {
          %t5 = arith.addi %t3, %below1 : i32
          scf.yield %t5 : i32
        } else {
          scf.yield %t3 : i32
        }
        %e3 = arith.muli %e2, %c2 : i32
        scf.yield %t4, %e3 : i32, i32
      }
      memref.store %t1, %totals[%12] : memref<8xi32, 3>
    }
    gpu.barrier
    %15 = arith.cmpi slt, %i, %n : i32
    scf.if %15 {
      %16 = arith.cmpi sge, %threadIdx.x, %c32 : i32
      %17 = scf.if %16 -> i32 {
        %18 = arith.divsi %threadIdx.x, %c32 : i32
        %19 = arith.subi %18, %c1 : i32
        %20 = arith.index_cast %19 : i32 to index
        %21 = memref.load %totals[%20] : memref<8xi32, 3>
        scf.yield %21 : i32
      } else {
        scf.yield %c0 : i32
      }
      %22 = arith.addi %v1, %17 : i32
      %23 = arith.index_cast %i : i32 to index
      memref.store %22, %out[%23] : memref<?xi32>
    }
    gpu.return
  }
}
