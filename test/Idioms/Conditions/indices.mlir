// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// i / 32 < n, where i is the global index, unsigned.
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
    %4 = arith.divui %i, %c32 : i32
    %5 = arith.cmpi ult, %4, %n : i32
    scf.if %5 {
      %6 = arith.index_castui %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      %8 = warp.reduce add %w, %7 : !warp.lanes<all, 32>, i32
      memref.store %8, %out[%6] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// (block * 100 + tid) / 32 < n: the base is not aligned.
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c32 = arith.constant 32 : i32
    %c100 = arith.constant 100 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.muli %blockIdx.x, %c100 : i32
    %5 = arith.addi %4, %threadIdx.x : i32
    %6 = arith.divui %5, %c32 : i32
    %7 = arith.cmpi ult, %6, %n : i32
    scf.if %7 {
      %8 = arith.index_castui %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %10 = warp.reduce add %w, %9 : !warp.lanes<all, 32>, i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i / 96 < n / 4
gpu.module @kernels {
  gpu.func @first_n_triples(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c4 = arith.constant 4 : i32
    %c96 = arith.constant 96 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.divui %i, %c96 : i32
    %5 = arith.divsi %n, %c4 : i32
    %6 = arith.cmpi ult, %4, %5 : i32
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i / 48 < n / 4
gpu.module @kernels {
  gpu.func @first_n_triples(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c4 = arith.constant 4 : i32
    %c48 = arith.constant 48 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.divui %i, %c48 : i32
    %5 = arith.divsi %n, %c4 : i32
    %6 = arith.cmpi ult, %4, %5 : i32
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i < n * 32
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
    %4 = arith.muli %n, %c32 : i32
    %5 = arith.cmpi ult, %i, %4 : i32
    scf.if %5 {
      %6 = arith.index_castui %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      %8 = warp.reduce add %w, %7 : !warp.lanes<all, 32>, i32
      memref.store %8, %out[%6] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i <= n * 32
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
    %4 = arith.muli %n, %c32 : i32
    %5 = arith.cmpi ule, %i, %4 : i32
    scf.if %5 {
      %6 = arith.index_castui %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %8 = warp.reduce add %w, %7 : !warp.lanes<all, 32>, i32
      memref.store %8, %out[%6] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i <= n * 32 - 1
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c1 = arith.constant 1 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.muli %n, %c32 : i32
    %5 = arith.subi %4, %c1 : i32
    %6 = arith.cmpi sle, %i, %5 : i32
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i < n * 32 - 1
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c1 = arith.constant 1 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.muli %n, %c32 : i32
    %5 = arith.subi %4, %c1 : i32
    %6 = arith.cmpi slt, %i, %5 : i32
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i < (n & ~31)
gpu.module @kernels {
  gpu.func @whole_warps_below_n(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %cm32 = arith.constant -32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.andi %n, %cm32 : i32
    %5 = arith.cmpi ult, %i, %4 : i32
    scf.if %5 {
      %6 = arith.index_castui %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      %8 = warp.reduce add %w, %7 : !warp.lanes<all, 32>, i32
      memref.store %8, %out[%6] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i < n
gpu.module @kernels {
  gpu.func @whole_warps_below_n(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi ult, %i, %n : i32
    scf.if %4 {
      %5 = arith.index_castui %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %7 = warp.reduce add %w, %6 : !warp.lanes<all, 32>, i32
      memref.store %7, %out[%5] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i - lane < n
gpu.module @kernels {
  gpu.func @warps_that_start_below_n(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.subi %i, %lane : i32
    %5 = arith.cmpi ult, %4, %n : i32
    scf.if %5 {
      %6 = arith.index_castui %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      %8 = warp.reduce add %w, %7 : !warp.lanes<all, 32>, i32
      memref.store %8, %out[%6] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i - lane % 16 < n
gpu.module @kernels {
  gpu.func @warps_that_start_below_n(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.remui %lane, %c16 : i32
    %5 = arith.subi %i, %4 : i32
    %6 = arith.cmpi ult, %5, %n : i32
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i * 4 < n * 128
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c4 = arith.constant 4 : i32
    %c128 = arith.constant 128 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.muli %i, %c4 : i32
    %5 = arith.muli %n, %c128 : i32
    %6 = arith.cmpi ult, %4, %5 : i32
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// i * 4 < n * 32
gpu.module @kernels {
  gpu.func @first_n_warps(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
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
    %4 = arith.muli %i, %c4 : i32
    %5 = arith.muli %n, %c32 : i32
    %6 = arith.cmpi ult, %4, %5 : i32
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// (i - n * 32) >> 5 == 0
gpu.module @kernels {
  gpu.func @warp_n(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c5 = arith.constant 5 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.muli %n, %c32 : i32
    %5 = arith.subi %i, %4 : i32
    %6 = arith.shrsi %5, %c5 : i32
    %7 = arith.cmpi eq, %6, %c0 : i32
    scf.if %7 {
      %8 = arith.index_castui %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      %10 = warp.reduce add %w, %9 : !warp.lanes<all, 32>, i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// (i - n * 32) / 32 == 0: a signed division of a value that may be negative.
gpu.module @kernels {
  gpu.func @warp_n(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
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
    %4 = arith.muli %n, %c32 : i32
    %5 = arith.subi %i, %4 : i32
    %6 = arith.divsi %5, %c32 : i32
    %7 = arith.cmpi eq, %6, %c0 : i32
    scf.if %7 {
      %8 = arith.index_castui %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %10 = warp.reduce add %w, %9 : !warp.lanes<all, 32>, i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// in[i / 32] > 0: a load is as uniform as its address.
gpu.module @kernels {
  gpu.func @positive_warp_item(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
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
    %5 = arith.index_castui %4 : i32 to index
    %6 = memref.load %in[%5] : memref<?xi32>
    %7 = arith.cmpi sgt, %6, %c0 : i32
    scf.if %7 {
      %8 = arith.index_castui %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      %10 = warp.reduce add %w, %9 : !warp.lanes<all, 32>, i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// in[i / 16] > 0
gpu.module @kernels {
  gpu.func @positive_warp_item(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c16 = arith.constant 16 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.divui %i, %c16 : i32
    %5 = arith.index_castui %4 : i32 to index
    %6 = memref.load %in[%5] : memref<?xi32>
    %7 = arith.cmpi sgt, %6, %c0 : i32
    scf.if %7 {
      %8 = arith.index_castui %i : i32 to index
      %9 = memref.load %in[%8] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %10 = warp.reduce add %w, %9 : !warp.lanes<all, 32>, i32
      memref.store %10, %out[%8] : memref<?xi32>
    }
    gpu.return
  }
}
