// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Counts odd items. `i - lane` is the index of lane 0, so a warp leaves the loop as one.
gpu.module @kernels {
  gpu.func @activemask_as_membership(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c4 = arith.constant 4 : i32
    %c32 = arith.constant 32 : i32
    %c128 = arith.constant 128 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %lane = arith.remsi %threadIdx.x, %c32 : i32
    %odd, %i = scf.while (%odd1 = %c0, %i1 = %threadIdx.x) : (i32, i32) -> (i32, i32) {
      %2 = arith.subi %i1, %lane : i32
      %3 = arith.cmpi slt, %2, %n : i32
      scf.condition(%3) %odd1, %i1 : i32, i32
    } do {
    ^bb0(%odd2: i32, %i2: i32):
      %4 = arith.cmpi slt, %i2, %n : i32
      %voters, %others = warp.diverge %w if %4 : !warp.lanes<all, 32>
      %odd3 = warp.on %voters : !warp.lanes<dyn, 32> -> i32 {
        %5 = arith.index_cast %i2 : i32 to index
        %6 = memref.load %in[%5] : memref<?xi32>
        %7 = arith.andi %6, %c1 : i32
        %8 = arith.cmpi ne, %7, %c0 : i32
        %9 = warp.ballot %voters, %8 : !warp.lanes<dyn, 32>
        %10 = warp.mask.count %9
        %odd4 = arith.addi %odd2, %10 : i32
        warp.yield %odd4 : i32
      }
      %joined, %odd5 = warp.merge %voters(%odd3), %others(%odd2)
          : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32> -> i32
      %i3 = arith.addi %i2, %c128 : i32
      scf.yield %odd5, %i3 : i32, i32
    }
    %11 = arith.cmpi eq, %lane, %c0 : i32
    scf.if %11 {
      %12 = arith.muli %blockIdx.x, %c4 : i32
      %13 = arith.divsi %threadIdx.x, %c32 : i32
      %14 = arith.addi %12, %13 : i32
      %15 = arith.index_castui %14 : i32 to index
      memref.store %odd, %out[%15] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// Unwritable: no op reads the hardware's active mask.
// The closest fault: a split inside the loop, which lanes leave one by one.
gpu.module @kernels {
  gpu.func @activemask_as_membership(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c4 = arith.constant 4 : i32
    %c32 = arith.constant 32 : i32
    %c128 = arith.constant 128 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %lane = arith.remsi %threadIdx.x, %c32 : i32
    %odd, %i = scf.while (%odd1 = %c0, %i1 = %threadIdx.x) : (i32, i32) -> (i32, i32) {
      %2 = arith.cmpi slt, %i1, %n : i32
      scf.condition(%2) %odd1, %i1 : i32, i32
    } do {
    ^bb0(%odd2: i32, %i2: i32):
      %3 = arith.cmpi slt, %i2, %n : i32
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %voters, %others = warp.diverge %w if %3 : !warp.lanes<all, 32>
      %odd3 = warp.on %voters : !warp.lanes<dyn, 32> -> i32 {
        %4 = arith.index_cast %i2 : i32 to index
        %5 = memref.load %in[%4] : memref<?xi32>
        %6 = arith.andi %5, %c1 : i32
        %7 = arith.cmpi ne, %6, %c0 : i32
        %8 = warp.ballot %voters, %7 : !warp.lanes<dyn, 32>
        %9 = warp.mask.count %8
        %odd4 = arith.addi %odd2, %9 : i32
        warp.yield %odd4 : i32
      }
      %joined, %odd5 = warp.merge %voters(%odd3), %others(%odd2)
          : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32> -> i32
      %i3 = arith.addi %i2, %c128 : i32
      scf.yield %odd5, %i3 : i32, i32
    }
    %10 = arith.cmpi eq, %lane, %c0 : i32
    scf.if %10 {
      %11 = arith.muli %blockIdx.x, %c4 : i32
      %12 = arith.divsi %threadIdx.x, %c32 : i32
      %13 = arith.addi %11, %12 : i32
      %14 = arith.index_castui %13 : i32 to index
      memref.store %odd, %out[%14] : memref<?xi32>
    }
    gpu.return
  }
}
