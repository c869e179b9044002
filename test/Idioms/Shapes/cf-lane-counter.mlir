// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A `cf` loop whose counter starts at the thread's own index, with an aligned bound.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c32 = arith.constant 32 : i32
    %c64 = arith.constant 64 : i32
    %c2048 = arith.constant 2048 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    cf.br ^head(%i : i32)
  ^head(%at: i32):
    %4 = arith.cmpi slt, %n, %c64 : i32
    %5 = arith.select %4, %n, %c64 : i32
    %6 = arith.muli %5, %c32 : i32
    %7 = arith.cmpi slt, %at, %6 : i32
    cf.cond_br %7, ^body, ^exit
  ^body:
    %8 = arith.index_cast %at : i32 to index
    %9 = memref.load %in[%8] : memref<?xi32>
    %10 = warp.reduce add %w, %9 : !warp.lanes<all, 32>, i32
    memref.store %10, %out[%8] : memref<?xi32>
    %11 = arith.addi %at, %c2048 : i32
    cf.br ^head(%11 : i32)
  ^exit:
    gpu.return
  }
}

// -----

// The bound is a multiple of 16 only.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c16 = arith.constant 16 : i32
    %c64 = arith.constant 64 : i32
    %c2048 = arith.constant 2048 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    cf.br ^head(%i : i32)
  ^head(%at: i32):
    %4 = arith.cmpi slt, %n, %c64 : i32
    %5 = arith.select %4, %n, %c64 : i32
    %6 = arith.muli %5, %c16 : i32
    %7 = arith.cmpi slt, %at, %6 : i32
    cf.cond_br %7, ^body, ^exit
  ^body:
    %8 = arith.index_cast %at : i32 to index
    %9 = memref.load %in[%8] : memref<?xi32>
    // expected-error @+2 {{[uniform]}}
    // FAULT: waits for absent lane
    %10 = warp.reduce add %w, %9 : !warp.lanes<all, 32>, i32
    memref.store %10, %out[%8] : memref<?xi32>
    %11 = arith.addi %at, %c2048 : i32
    cf.br ^head(%11 : i32)
  ^exit:
    gpu.return
  }
}
