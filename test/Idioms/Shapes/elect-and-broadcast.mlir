// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// The first lane takes a row, and `warp.broadcast` makes it uniform.
gpu.module @kernels {
  gpu.func @elect_and_broadcast(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c100 = arith.constant 100 : i32
    %c0_index = arith.constant 0 : index
    %true = arith.constant true
    %row = scf.while : () -> i32 {
      %0 = warp.elect %w : !warp.lanes<all>
      %row1 = scf.if %0 -> i32 {
        %row2 = memref.atomic_rmw addi %c1, %out[%c0_index] : (i32, memref<?xi32>) -> i32
        scf.yield %row2 : i32
      } else {
        scf.yield %c0 : i32
      }
      %row3 = warp.broadcast %w, %row1 : !warp.lanes<all>, i32
      %1 = arith.cmpi sge, %row3, %n : i32
      %2 = arith.xori %1, %true : i1
      scf.condition(%2) %row3 : i32
    } do {
    ^bb0(%row4: i32):
      %3 = warp.rank %w : !warp.lanes<all>
      %4 = warp.size %w : !warp.lanes<all>
      %sum = scf.for %column = %3 to %c100 step %4 iter_args(%sum1 = %c0) -> (i32) : i32 {
        %5 = arith.muli %row4, %c100 : i32
        %6 = arith.addi %5, %column : i32
        %7 = arith.index_cast %6 : i32 to index
        %8 = memref.load %in[%7] : memref<?xi32>
        %sum2 = arith.addi %sum1, %8 : i32
        scf.yield %sum2 : i32
      }
      %total = warp.reduce add %w, %sum : !warp.lanes<all>, i32
      %9 = warp.elect %w : !warp.lanes<all>
      scf.if %9 {
        %10 = arith.addi %c1, %row4 : i32
        %11 = arith.index_cast %10 : i32 to index
        memref.store %total, %out[%11] : memref<?xi32>
      }
      scf.yield
    }
    gpu.return
  }
}

// -----

// The fault: every lane takes a row of its own.
gpu.module @kernels {
  gpu.func @elect_and_broadcast(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c100 = arith.constant 100 : i32
    %c0_index = arith.constant 0 : index
    %true = arith.constant true
    %row = scf.while : () -> i32 {
      %row1 = memref.atomic_rmw addi %c1, %out[%c0_index] : (i32, memref<?xi32>) -> i32
      %0 = arith.cmpi sge, %row1, %n : i32
      %1 = arith.xori %0, %true : i1
      scf.condition(%1) %row1 : i32
    } do {
    ^bb0(%row2: i32):
      %2 = warp.rank %w : !warp.lanes<all>
      %3 = warp.size %w : !warp.lanes<all>
      %sum = scf.for %column = %2 to %c100 step %3 iter_args(%sum1 = %c0) -> (i32) : i32 {
        %4 = arith.muli %row2, %c100 : i32
        %5 = arith.addi %4, %column : i32
        %6 = arith.index_cast %5 : i32 to index
        %7 = memref.load %in[%6] : memref<?xi32>
        %sum2 = arith.addi %sum1, %7 : i32
        scf.yield %sum2 : i32
      }
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %total = warp.reduce add %w, %sum : !warp.lanes<all>, i32
      %8 = warp.elect %w : !warp.lanes<all>
      scf.if %8 {
        %9 = arith.addi %c1, %row2 : i32
        %10 = arith.index_cast %9 : i32 to index
        memref.store %total, %out[%10] : memref<?xi32>
      }
      scf.yield
    }
    gpu.return
  }
}
