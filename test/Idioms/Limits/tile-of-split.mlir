// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// The split keeps tiles whole, but its halves are `dyn`. The op's verifier refuses this, so it
// cannot run.
gpu.module @kernels {
  gpu.func @first_n_tiles(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c8 = arith.constant 8 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.divui %i, %c8 : i32
    %5 = arith.cmpi ult, %4, %n : i32
    %some, %others = warp.diverge %w if %5 : !warp.lanes<all, 32>
    warp.on %some : !warp.lanes<dyn, 32> {
      // expected-error @below {{[source]}}
      %6 = warp.tile %some : !warp.lanes<dyn, 32> -> !warp.tile<8>
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      %9 = warp.reduce add %6, %8 : !warp.tile<8>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    %joined = warp.merge %some, %others : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32>
    gpu.return
  }
}

// -----

// Way around: make the tiles first, and branch without a split.
gpu.module @kernels {
  gpu.func @first_n_tiles(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c8 = arith.constant 8 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %eight = warp.tile %w : !warp.lanes<all, 32> -> !warp.tile<8>
    %4 = arith.divui %i, %c8 : i32
    %5 = arith.cmpi ult, %4, %n : i32
    scf.if %5 {
      %6 = arith.index_castui %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      %8 = warp.reduce add %eight, %7 : !warp.tile<8>, i32
      memref.store %8, %out[%6] : memref<?xi32>
    }
    gpu.return
  }
}
