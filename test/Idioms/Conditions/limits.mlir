// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// A signed division of the global index, which wraps to a negative number in a large grid. The
// way around is the unsigned one in indices.mlir.
gpu.module @kernels {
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
    %4 = arith.divsi %i, %c32 : i32
    %5 = arith.cmpi slt, %4, %n : i32
    scf.if %5 {
      %6 = arith.index_castui %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // HARMLESS
      %8 = warp.reduce add %w, %7 : !warp.lanes<all, 32>, i32
      memref.store %8, %out[%6] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// With no block size, tid / 32 is not the warp: the block may be 16 by 8.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel {
    %w = warp.entry : !warp.lanes<dyn, 32>
    %c4 = arith.constant 4 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.divui %threadIdx.x, %c32 : i32
    %5 = arith.muli %blockIdx.x, %c4 : i32
    %6 = arith.addi %4, %5 : i32
    %7 = arith.cmpi ult, %6, %n : i32
    scf.if %7 {
      %8 = arith.index_castui %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // HARMLESS
      %10 = warp.reduce add %w, %9 : !warp.lanes<dyn, 32>, i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// Way around: `gpu.subgroup_id`.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel {
    %w = warp.entry : !warp.lanes<dyn, 32>
    %c4 = arith.constant 4 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = gpu.subgroup_id : index
    %5 = arith.index_cast %4 : index to i32
    %6 = arith.muli %blockIdx.x, %c4 : i32
    %7 = arith.addi %5, %6 : i32
    %8 = arith.cmpi ult, %7, %n : i32
    scf.if %8 {
      %9 = arith.index_castui %i : i32 to index
      %10 = memref.load %in[%9] : memref<?xi32>
      %11 = warp.reduce add %w, %10 : !warp.lanes<dyn, 32>, i32
      memref.store %11, %out[%9] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// An alignment that only a branch establishes.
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

// -----

// A butterfly that is written as shuffles leaves the same sum in every lane.
gpu.module @kernels {
  gpu.func @positive_warp_sum(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c16 = arith.constant 16 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.index_castui %i : i32 to index
    %sum = memref.load %in[%4] : memref<?xi32>
    %sum1, %d = scf.while (%sum2 = %sum, %d1 = %c16) : (i32, i32) -> (i32, i32) {
      %5 = arith.cmpi sgt, %d1, %c0 : i32
      scf.condition(%5) %sum2, %d1 : i32, i32
    } do {
    ^bb0(%sum3: i32, %d2: i32):
      %6 = warp.shuffle xor %w, %sum3, %d2 : !warp.lanes<all, 32>, i32
      %sum4 = arith.addi %sum3, %6 : i32
      %d3 = arith.divsi %d2, %c2 : i32
      scf.yield %sum4, %d3 : i32, i32
    }
    %7 = arith.cmpi sgt, %sum1, %c0 : i32
    scf.if %7 {
      %8 = memref.load %in[%4] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // HARMLESS
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%4] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// Way around: `warp.reduce`.
gpu.module @kernels {
  gpu.func @positive_warp_sum(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.index_castui %i : i32 to index
    %5 = memref.load %in[%4] : memref<?xi32>
    %6 = warp.reduce add %w, %5 : !warp.lanes<all, 32>, i32
    %7 = arith.cmpi sgt, %6, %c0 : i32
    scf.if %7 {
      %8 = memref.load %in[%4] : memref<?xi32>
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%4] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// A value that is equal in all lanes only because of what memory holds.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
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
    memref.store %4, %out[%5] : memref<?xi32>
    %row = memref.load %out[%5] : memref<?xi32>
    memref.store %c0, %out[%5] : memref<?xi32>
    %6 = arith.cmpi slt, %row, %n : i32
    scf.if %6 {
      %7 = memref.load %in[%5] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // HARMLESS
      %8 = warp.reduce add %w, %7 : !warp.lanes<all, 32>, i32
      memref.store %8, %out[%5] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// Way around: `warp.broadcast`.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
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
    memref.store %4, %out[%5] : memref<?xi32>
    %6 = memref.load %out[%5] : memref<?xi32>
    %row = warp.broadcast %w, %6 : !warp.lanes<all, 32>, i32
    memref.store %c0, %out[%5] : memref<?xi32>
    %7 = arith.cmpi slt, %row, %n : i32
    scf.if %7 {
      %8 = memref.load %in[%5] : memref<?xi32>
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%5] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// A uniform value that passes through private memory. `--mem2reg` is the way around.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c32 = arith.constant 32 : i32
    %c0_index = arith.constant 0 : index
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %own = memref.alloca() : memref<1xi32>
    memref.store %n, %own[%c0_index] : memref<1xi32>
    %4 = arith.divui %i, %c32 : i32
    %5 = memref.load %own[%c0_index] : memref<1xi32>
    %6 = arith.cmpi ult, %4, %5 : i32
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // HARMLESS
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}
