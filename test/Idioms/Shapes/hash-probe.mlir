// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A tile of 8 looks a key up in a table of 256 slots, a window at a time. It stops at the key
// or at an empty slot, so the tiles of a warp make different numbers of trips.
gpu.module @kernels {
  gpu.func @hash_probe(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %cm1 = arith.constant -1 : i32
    %c0 = arith.constant 0 : i32
    %c8 = arith.constant 8 : i32
    %c40 = arith.constant 40 : i32
    %c255 = arith.constant 255 : i32
    %c256 = arith.constant 256 : i32
    %false = arith.constant false
    %true = arith.constant true
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %eight = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    %query = arith.divui %4, %c8 : i32
    %5 = arith.cmpi slt, %query, %n : i32
    scf.if %5 {
      %6 = arith.addi %c256, %query : i32
      %7 = arith.index_cast %6 : i32 to index
      %key = memref.load %in[%7] : memref<?xi32>
      %8 = arith.muli %key, %c40 : i32
      %window = arith.andi %8, %c255 : i32
      %slot, %probing, %window1 = scf.while (%slot1 = %cm1, %probing1 = %true, %window2 = %window)
          : (i32, i1, i32) -> (i32, i1, i32) {
        scf.condition(%probing1) %slot1, %probing1, %window2 : i32, i1, i32
      } do {
      ^bb0(%slot2: i32, %probing2: i1, %window3: i32):
        %9 = warp.rank %eight : !warp.tile<8>
        %10 = arith.addi %window3, %9 : i32
        %11 = arith.andi %10, %c255 : i32
        %12 = arith.index_cast %11 : i32 to index
        %seen = memref.load %in[%12] : memref<?xi32>
        %13 = arith.cmpi eq, %seen, %key : i32
        %14 = warp.ballot %eight, %13 : !warp.tile<8>
        %hit = warp.mask.first %14
        %15 = arith.cmpi sge, %hit, %c0 : i32
        %slot3, %probing3, %window4 = scf.if %15 -> (i32, i1, i32) {
          %16 = arith.addi %window3, %hit : i32
          %slot4 = arith.andi %16, %c255 : i32
          scf.yield %slot4, %false, %window3 : i32, i1, i32
        } else {
          %17 = arith.cmpi eq, %seen, %c0 : i32
          %18 = warp.vote any %eight, %17 : !warp.tile<8>
          %probing4 = arith.xori %18, %true : i1
          %window5 = arith.addi %window3, %c8 : i32
          scf.yield %slot2, %probing4, %window5 : i32, i1, i32
        }
        scf.yield %slot3, %probing3, %window4 : i32, i1, i32
      }
      %19 = warp.elect %eight : !warp.tile<8>
      scf.if %19 {
        %20 = arith.index_cast %query : i32 to index
        memref.store %slot, %out[%20] : memref<?xi32>
      }
    }
    gpu.return
  }
}

// -----

// The fault: the vote is of the warp, whose other tiles may have stopped.
gpu.module @kernels {
  gpu.func @hash_probe(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %cm1 = arith.constant -1 : i32
    %c0 = arith.constant 0 : i32
    %c8 = arith.constant 8 : i32
    %c40 = arith.constant 40 : i32
    %c255 = arith.constant 255 : i32
    %c256 = arith.constant 256 : i32
    %false = arith.constant false
    %true = arith.constant true
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %eight = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    %query = arith.divui %4, %c8 : i32
    %5 = arith.cmpi slt, %query, %n : i32
    scf.if %5 {
      %6 = arith.addi %c256, %query : i32
      %7 = arith.index_cast %6 : i32 to index
      %key = memref.load %in[%7] : memref<?xi32>
      %8 = arith.muli %key, %c40 : i32
      %window = arith.andi %8, %c255 : i32
      %slot, %probing, %window1 = scf.while (%slot1 = %cm1, %probing1 = %true, %window2 = %window)
          : (i32, i1, i32) -> (i32, i1, i32) {
        scf.condition(%probing1) %slot1, %probing1, %window2 : i32, i1, i32
      } do {
      ^bb0(%slot2: i32, %probing2: i1, %window3: i32):
        %9 = warp.rank %eight : !warp.tile<8>
        %10 = arith.addi %window3, %9 : i32
        %11 = arith.andi %10, %c255 : i32
        %12 = arith.index_cast %11 : i32 to index
        %seen = memref.load %in[%12] : memref<?xi32>
        %13 = arith.cmpi eq, %seen, %key : i32
        %14 = warp.ballot %eight, %13 : !warp.tile<8>
        %hit = warp.mask.first %14
        %15 = arith.cmpi sge, %hit, %c0 : i32
        %slot3, %probing3, %window4 = scf.if %15 -> (i32, i1, i32) {
          %16 = arith.addi %window3, %hit : i32
          %slot4 = arith.andi %16, %c255 : i32
          scf.yield %slot4, %false, %window3 : i32, i1, i32
        } else {
          %17 = arith.cmpi eq, %seen, %c0 : i32
          // expected-error @+2 {{[uniform]}}
          // FAULT: waits for
          %18 = warp.vote any %w, %17 : !warp.lanes<all>
          %probing4 = arith.xori %18, %true : i1
          %window5 = arith.addi %window3, %c8 : i32
          scf.yield %slot2, %probing4, %window5 : i32, i1, i32
        }
        scf.yield %slot3, %probing3, %window4 : i32, i1, i32
      }
      %19 = warp.elect %eight : !warp.tile<8>
      scf.if %19 {
        %20 = arith.index_cast %query : i32 to index
        memref.store %slot, %out[%20] : memref<?xi32>
      }
    }
    gpu.return
  }
}
