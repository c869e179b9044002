// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Other modules may call a public function, so its arguments are not inferred.
gpu.module @kernels {
  func.func @sum_if_below(%w: !warp.lanes<all, 32>, %row: i32, %n: i32, %v: i32) -> i32 {
    %c0 = arith.constant 0 : i32
    %0 = arith.cmpi ult, %row, %n : i32
    %sum = scf.if %0 -> i32 {
      // expected-error @+2 {{[uniform]}}
      // HARMLESS
      %sum1 = warp.reduce add %w, %v : !warp.lanes<all, 32>, i32
      scf.yield %sum1 : i32
    } else {
      scf.yield %c0 : i32
    }
    return %sum : i32
  }

  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.divui %i, %c32 : i32
    %5 = arith.index_castui %i : i32 to index
    %6 = memref.load %in[%5] : memref<?xi32>
    %7 = func.call @sum_if_below(%w, %4, %n, %6) : (!warp.lanes<all, 32>, i32, i32, i32) -> i32
    memref.store %7, %out[%5] : memref<?xi32>
    gpu.return
  }
}

// -----

// Way around: `warp.uniform` on the arguments.
gpu.module @kernels {
  func.func @sum_if_below(%w: !warp.lanes<all, 32>, %row: i32 {warp.uniform}, %n: i32 {warp.uniform}, %v: i32) -> i32 {
    %c0 = arith.constant 0 : i32
    %0 = arith.cmpi ult, %row, %n : i32
    %sum = scf.if %0 -> i32 {
      %sum1 = warp.reduce add %w, %v : !warp.lanes<all, 32>, i32
      scf.yield %sum1 : i32
    } else {
      scf.yield %c0 : i32
    }
    return %sum : i32
  }

  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.divui %i, %c32 : i32
    %5 = arith.index_castui %i : i32 to index
    %6 = memref.load %in[%5] : memref<?xi32>
    %7 = func.call @sum_if_below(%w, %4, %n, %6) : (!warp.lanes<all, 32>, i32, i32, i32) -> i32
    memref.store %7, %out[%5] : memref<?xi32>
    gpu.return
  }
}
