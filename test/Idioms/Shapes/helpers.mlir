// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// The row number is computed in one helper and tested in another. Nothing is annotated.
gpu.module @kernels {
  func.func private @row_of_warp(%w: !warp.lanes<all>) -> i32 {
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    %5 = warp.size %w : !warp.lanes<all>
    %6 = arith.divui %4, %5 : i32
    return %6 : i32
  }

  func.func private @row_sum(%w: !warp.lanes<all>, %in: memref<?xi32>, %row: i32, %n: i32)
      -> i32 {
    %c0 = arith.constant 0 : i32
    %0 = arith.cmpi slt, %row, %n : i32
    %total = scf.if %0 -> i32 {
      %1 = warp.size %w : !warp.lanes<all>
      %2 = arith.muli %row, %1 : i32
      %3 = warp.rank %w : !warp.lanes<all>
      %4 = arith.addi %2, %3 : i32
      %5 = arith.index_cast %4 : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      %total1 = warp.reduce add %w, %6 : !warp.lanes<all>, i32
      scf.yield %total1 : i32
    } else {
      scf.yield %c0 : i32
    }
    return %total : i32
  }

  gpu.func @helpers(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = func.call @row_of_warp(%w) : (!warp.lanes<all>) -> i32
    %4 = func.call @row_sum(%w, %in, %3, %n) : (!warp.lanes<all>, memref<?xi32>, i32, i32) -> i32
    %5 = arith.muli %blockIdx.x, %blockDim.x : i32
    %6 = arith.addi %5, %threadIdx.x : i32
    %7 = arith.index_castui %6 : i32 to index
    memref.store %4, %out[%7] : memref<?xi32>
    gpu.return
  }
}

// -----

// The fault: the caller passes a row per thread.
gpu.module @kernels {
  func.func private @row_sum(%w: !warp.lanes<all>, %in: memref<?xi32>, %row: i32, %n: i32)
      -> i32 {
    %c0 = arith.constant 0 : i32
    %0 = arith.cmpi slt, %row, %n : i32
    %total = scf.if %0 -> i32 {
      %1 = arith.index_cast %row : i32 to index
      %2 = memref.load %in[%1] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %total1 = warp.reduce add %w, %2 : !warp.lanes<all>, i32
      scf.yield %total1 : i32
    } else {
      scf.yield %c0 : i32
    }
    return %total : i32
  }

  gpu.func @helpers(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    %5 = func.call @row_sum(%w, %in, %4, %n) : (!warp.lanes<all>, memref<?xi32>, i32, i32) -> i32
    %6 = arith.muli %blockIdx.x, %blockDim.x : i32
    %7 = arith.addi %6, %threadIdx.x : i32
    %8 = arith.index_castui %7 : i32 to index
    memref.store %5, %out[%8] : memref<?xi32>
    gpu.return
  }
}
