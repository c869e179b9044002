// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Only the early return shows that `end` is a multiple of 32.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c64 = arith.constant 64 : i32
    %c0_index = arith.constant 0 : index
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.muli %n, %c32 : i32
    %5 = memref.load %in[%c0_index] : memref<?xi32>
    %6 = arith.divsi %5, %c64 : i32
    %end = arith.addi %4, %6 : i32
    %7 = arith.remsi %end, %c32 : i32
    %8 = arith.cmpi ne, %7, %c0 : i32
    cf.cond_br %8, ^exit, ^body
  ^body:
    %9 = arith.cmpi ult, %i, %end : i32
    scf.if %9 {
      %10 = arith.index_castui %i : i32 to index
      %11 = memref.load %in[%10] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // HARMLESS
      %12 = warp.reduce add %w, %11 : !warp.lanes<all, 32>, i32
      memref.store %12, %out[%10] : memref<?xi32>
    }
    cf.br ^exit
  ^exit:
    gpu.return
  }
}

// -----

// Way around: round the value.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %cm32 = arith.constant -32 : i32
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c64 = arith.constant 64 : i32
    %c0_index = arith.constant 0 : index
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.muli %n, %c32 : i32
    %5 = memref.load %in[%c0_index] : memref<?xi32>
    %6 = arith.divsi %5, %c64 : i32
    %end = arith.addi %4, %6 : i32
    %7 = arith.remsi %end, %c32 : i32
    %8 = arith.cmpi ne, %7, %c0 : i32
    cf.cond_br %8, ^exit, ^body
  ^body:
    %9 = arith.andi %end, %cm32 : i32
    %10 = arith.cmpi ult, %i, %9 : i32
    scf.if %10 {
      %11 = arith.index_castui %i : i32 to index
      %12 = memref.load %in[%11] : memref<?xi32>
      %13 = warp.reduce add %w, %12 : !warp.lanes<all, 32>, i32
      memref.store %13, %out[%11] : memref<?xi32>
    }
    cf.br ^exit
  ^exit:
    gpu.return
  }
}
