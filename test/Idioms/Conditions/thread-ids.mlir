// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// tid < 32
gpu.module @kernels {
  gpu.func @first_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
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
    %4 = arith.cmpi ult, %threadIdx.x, %c32 : i32
    scf.if %4 {
      %5 = arith.index_castui %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      %7 = warp.reduce add %w, %6 : !warp.lanes<all, 32>, i32
      memref.store %7, %out[%5] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// tid <= 31
gpu.module @kernels {
  gpu.func @first_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c31 = arith.constant 31 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi ule, %threadIdx.x, %c31 : i32
    scf.if %4 {
      %5 = arith.index_castui %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      %7 = warp.reduce add %w, %6 : !warp.lanes<all, 32>, i32
      memref.store %7, %out[%5] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// tid <= 32
gpu.module @kernels {
  gpu.func @first_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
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
    %4 = arith.cmpi ule, %threadIdx.x, %c32 : i32
    scf.if %4 {
      %5 = arith.index_castui %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      // expected-error @+2 {{lanes 1-31, which skip it [uniform]}}
      // FAULT: waits for
      %7 = warp.reduce add %w, %6 : !warp.lanes<all, 32>, i32
      memref.store %7, %out[%5] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// tid < 40 inside tid < 32: the warp that it would split is not there.
gpu.module @kernels {
  gpu.func @first_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c32 = arith.constant 32 : i32
    %c40 = arith.constant 40 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi ult, %threadIdx.x, %c32 : i32
    scf.if %4 {
      %5 = arith.cmpi ult, %threadIdx.x, %c40 : i32
      scf.if %5 {
        %6 = arith.index_castui %i : i32 to index
        %7 = memref.load %in[%6] : memref<?xi32>
        %8 = warp.reduce add %w, %7 : !warp.lanes<all, 32>, i32
        memref.store %8, %out[%6] : memref<?xi32>
      }
    }
    gpu.return
  }
}

// -----

// tid < 40 inside tid < 64
gpu.module @kernels {
  gpu.func @first_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c40 = arith.constant 40 : i32
    %c64 = arith.constant 64 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi ult, %threadIdx.x, %c64 : i32
    scf.if %4 {
      %5 = arith.cmpi ult, %threadIdx.x, %c40 : i32
      scf.if %5 {
        %6 = arith.index_castui %i : i32 to index
        %7 = memref.load %in[%6] : memref<?xi32>
        // expected-error @+2 {{lanes 8-31, which skip it [uniform]}}
        // FAULT: waits for
        %8 = warp.reduce add %w, %7 : !warp.lanes<all, 32>, i32
        memref.store %8, %out[%6] : memref<?xi32>
      }
    }
    gpu.return
  }
}

// -----

// tid >> 5 == 1
gpu.module @kernels {
  gpu.func @second_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c1 = arith.constant 1 : i32
    %c5 = arith.constant 5 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.shrui %threadIdx.x, %c5 : i32
    %5 = arith.cmpi eq, %4, %c1 : i32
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

// (tid + 1) / 32 == 1
gpu.module @kernels {
  gpu.func @second_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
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
    %4 = arith.addi %threadIdx.x, %c1 : i32
    %5 = arith.divui %4, %c32 : i32
    %6 = arith.cmpi eq, %5, %c1 : i32
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      // expected-error @+2 {{lanes 0-30, which skip it [uniform]}}
      // FAULT: waits for
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// tid * tid < 1024: any function of the thread id is evaluated for each thread.
gpu.module @kernels {
  gpu.func @first_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c1024 = arith.constant 1024 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.muli %threadIdx.x, %threadIdx.x : i32
    %5 = arith.cmpi ult, %4, %c1024 : i32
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

// (tid - 64) >> 5 == 0: a signed shift rounds down.
gpu.module @kernels {
  gpu.func @third_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c5 = arith.constant 5 : i32
    %c64 = arith.constant 64 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.subi %threadIdx.x, %c64 : i32
    %5 = arith.shrsi %4, %c5 : i32
    %6 = arith.cmpi eq, %5, %c0 : i32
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

// (tid - 64) / 32 == 0: a signed division rounds to zero.
gpu.module @kernels {
  gpu.func @third_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c64 = arith.constant 64 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.subi %threadIdx.x, %c64 : i32
    %5 = arith.divsi %4, %c32 : i32
    %6 = arith.cmpi eq, %5, %c0 : i32
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      // expected-error @+2 {{lane 0, which skips it [uniform]}}
      // FAULT: waits for
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// tid << 24 < 32 << 24
gpu.module @kernels {
  gpu.func @first_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c24 = arith.constant 24 : i32
    %c536870912 = arith.constant 536870912 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.shli %threadIdx.x, %c24 : i32
    %5 = arith.cmpi ult, %4, %c536870912 : i32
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

// tid << 28 == 0: the shift wraps, and lane 16 comes too.
gpu.module @kernels {
  gpu.func @first_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c28 = arith.constant 28 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.shli %threadIdx.x, %c28 : i32
    %5 = arith.cmpi eq, %4, %c0 : i32
    scf.if %5 {
      %6 = arith.index_castui %i : i32 to index
      %7 = memref.load %in[%6] : memref<?xi32>
      // expected-error @+2 {{lanes 1-15, 17-31, which skip it [uniform]}}
      // FAULT: waits for
      %8 = warp.reduce add %w, %7 : !warp.lanes<all, 32>, i32
      memref.store %8, %out[%6] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// (uint8_t)tid < 32
gpu.module @kernels {
  gpu.func @first_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c32_i8 = arith.constant 32 : i8
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.trunci %threadIdx.x : i32 to i8
    %5 = arith.cmpi ult, %4, %c32_i8 : i8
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

// (uint8_t)(tid + 240) >= 224: the sum wraps at lane 16.
gpu.module @kernels {
  gpu.func @first_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c240 = arith.constant 240 : i32
    %c224_i8 = arith.constant 224 : i8
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.addi %threadIdx.x, %c240 : i32
    %5 = arith.trunci %4 : i32 to i8
    %6 = arith.cmpi uge, %5, %c224_i8 : i8
    scf.if %6 {
      %7 = arith.index_castui %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      // expected-error @+2 {{lanes 16-31, which skip it [uniform]}}
      // FAULT: waits for
      %9 = warp.reduce add %w, %8 : !warp.lanes<all, 32>, i32
      memref.store %9, %out[%7] : memref<?xi32>
    }
    gpu.return
  }
}
