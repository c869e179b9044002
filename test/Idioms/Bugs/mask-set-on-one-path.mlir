// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A prefix sum in tiles of 8. Lanes past the end stay in their tile and add zero.
gpu.module @kernels {
  gpu.func @mask_set_on_one_path(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c8 = arith.constant 8 : i32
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
    %eight = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
    %4 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %4 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %v1, %d = scf.while (%v2 = %v, %d1 = %c1) : (i32, i32) -> (i32, i32) {
      %7 = arith.cmpi slt, %d1, %c8 : i32
      scf.condition(%7) %v2, %d1 : i32, i32
    } do {
    ^bb0(%v3: i32, %d2: i32):
      %below = warp.shuffle up %eight, %v3, %d2 : !warp.tile<8>, i32
      %8 = arith.remsi %lane, %c8 : i32
      %9 = arith.cmpi sge, %8, %d2 : i32
      %v4 = scf.if %9 -> i32 {
        %v5 = arith.addi %v3, %below : i32
        scf.yield %v5 : i32
      } else {
        scf.yield %v3 : i32
      }
      %d3 = arith.muli %d2, %c2 : i32
      scf.yield %v4, %d3 : i32, i32
    }
    %10 = arith.cmpi slt, %i, %n : i32
    scf.if %10 {
      %11 = arith.index_cast %i : i32 to index
      memref.store %v1, %out[%11] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// Unwritable: a handle is no variable, so no path can leave it unset.
// The closest fault: a branch that chooses the handle.
gpu.module @kernels {
  gpu.func @mask_set_on_one_path(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c8 = arith.constant 8 : i32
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
    // expected-error @below {{[linear]}}
    %eight = scf.if %4 -> !warp.tile<8> {
      %inRange = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
      scf.yield %inRange : !warp.tile<8>
    } else {
      %pastEnd = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
      scf.yield %pastEnd : !warp.tile<8>
    }
    %5 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %5 -> i32 {
      %6 = arith.index_cast %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      scf.yield %7 : i32
    } else {
      scf.yield %c0 : i32
    }
    %v1, %d = scf.while (%v2 = %v, %d1 = %c1) : (i32, i32) -> (i32, i32) {
      %8 = arith.cmpi slt, %d1, %c8 : i32
      scf.condition(%8) %v2, %d1 : i32, i32
    } do {
    ^bb0(%v3: i32, %d2: i32):
      %below = warp.shuffle up %eight, %v3, %d2 : !warp.tile<8>, i32
      %9 = arith.remsi %lane, %c8 : i32
      %10 = arith.cmpi sge, %9, %d2 : i32
      %v4 = scf.if %10 -> i32 {
        %v5 = arith.addi %v3, %below : i32
        scf.yield %v5 : i32
      } else {
        scf.yield %v3 : i32
      }
      %d3 = arith.muli %d2, %c2 : i32
      scf.yield %v4, %d3 : i32, i32
    }
    %11 = arith.cmpi slt, %i, %n : i32
    scf.if %11 {
      %12 = arith.index_cast %i : i32 to index
      memref.store %v1, %out[%12] : memref<?xi32>
    }
    gpu.return
  }
}
