// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A butterfly that calls itself with half the distance.
gpu.module @kernels {
  func.func private @butterfly(%w: !warp.lanes<all>, %v: i32, %d: i32) -> i32 {
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %0 = arith.cmpi sgt, %d, %c0 : i32
    %total = scf.if %0 -> i32 {
      %1 = warp.shuffle xor %w, %v, %d : !warp.lanes<all>, i32
      %sum = arith.addi %v, %1 : i32
      %2 = arith.divsi %d, %c2 : i32
      %total1 = func.call @butterfly(%w, %sum, %2) : (!warp.lanes<all>, i32, i32) -> i32
      scf.yield %total1 : i32
    } else {
      scf.yield %v : i32
    }
    return %total : i32
  }

  gpu.func @recursion(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi slt, %i, %n : i32
    %5 = scf.if %4 -> i32 {
      %6 = arith.index_cast %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      scf.yield %7 : i32
    } else {
      scf.yield %c0 : i32
    }
    %8 = warp.size %w : !warp.lanes<all>
    %9 = arith.divsi %8, %c2 : i32
    %10 = func.call @butterfly(%w, %5, %9) : (!warp.lanes<all>, i32, i32) -> i32
    %11 = arith.index_cast %i : i32 to index
    memref.store %10, %out[%11] : memref<?xi32>
    gpu.return
  }
}

// -----

// The fault: a lane stops early when its sum is zero.
gpu.module @kernels {
  func.func private @butterfly(%w: !warp.lanes<all>, %v: i32, %d: i32) -> i32 {
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %0 = arith.cmpi sgt, %d, %c0 : i32
    %total = scf.if %0 -> i32 {
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %1 = warp.shuffle xor %w, %v, %d : !warp.lanes<all>, i32
      %sum = arith.addi %v, %1 : i32
      %2 = arith.cmpi eq, %sum, %c0 : i32
      %3 = arith.divsi %d, %c2 : i32
      %4 = arith.select %2, %c0, %3 : i32
      %total1 = func.call @butterfly(%w, %sum, %4) : (!warp.lanes<all>, i32, i32) -> i32
      scf.yield %total1 : i32
    } else {
      scf.yield %v : i32
    }
    return %total : i32
  }

  gpu.func @recursion(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi slt, %i, %n : i32
    %5 = scf.if %4 -> i32 {
      %6 = arith.index_cast %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      scf.yield %7 : i32
    } else {
      scf.yield %c0 : i32
    }
    %8 = warp.size %w : !warp.lanes<all>
    %9 = arith.divsi %8, %c2 : i32
    %10 = func.call @butterfly(%w, %5, %9) : (!warp.lanes<all>, i32, i32) -> i32
    %11 = arith.index_cast %i : i32 to index
    memref.store %10, %out[%11] : memref<?xi32>
    gpu.return
  }
}
