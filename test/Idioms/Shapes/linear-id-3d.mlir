// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// The warp number from the linear thread number of a 3-D block.
gpu.module @kernels {
  gpu.func @linear_id_3d(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 8, 4, 4>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c4 = arith.constant 4 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.thread_id y
    %threadIdx.y = arith.index_cast %1 : index to i32
    %2 = gpu.thread_id z
    %threadIdx.z = arith.index_cast %2 : index to i32
    %3 = gpu.block_id x
    %blockIdx.x = arith.index_cast %3 : index to i32
    %4 = gpu.block_dim x
    %blockDim.x = arith.index_cast %4 : index to i32
    %5 = gpu.block_dim y
    %blockDim.y = arith.index_cast %5 : index to i32
    %6 = arith.muli %threadIdx.z, %blockDim.y : i32
    %7 = arith.addi %6, %threadIdx.y : i32
    %8 = arith.muli %7, %blockDim.x : i32
    %tid = arith.addi %8, %threadIdx.x : i32
    %9 = arith.muli %blockIdx.x, %c4 : i32
    %10 = arith.divsi %tid, %c32 : i32
    %row = arith.addi %9, %10 : i32
    %11 = arith.cmpi slt, %row, %n : i32
    scf.if %11 {
      %12 = arith.muli %row, %c32 : i32
      %13 = arith.remsi %tid, %c32 : i32
      %i = arith.addi %12, %13 : i32
      %14 = arith.index_cast %i : i32 to index
      %15 = memref.load %in[%14] : memref<?xi32>
      %16 = warp.reduce add %w, %15 : !warp.lanes<all, 32>, i32
      memref.store %16, %out[%14] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: the threads are numbered z first, but warps are filled x first.
gpu.module @kernels {
  gpu.func @linear_id_3d(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 8, 4, 4>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c4 = arith.constant 4 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.thread_id y
    %threadIdx.y = arith.index_cast %1 : index to i32
    %2 = gpu.thread_id z
    %threadIdx.z = arith.index_cast %2 : index to i32
    %3 = gpu.block_id x
    %blockIdx.x = arith.index_cast %3 : index to i32
    %4 = gpu.block_dim y
    %blockDim.y = arith.index_cast %4 : index to i32
    %5 = gpu.block_dim z
    %blockDim.z = arith.index_cast %5 : index to i32
    %6 = arith.muli %threadIdx.x, %blockDim.y : i32
    %7 = arith.addi %6, %threadIdx.y : i32
    %8 = arith.muli %7, %blockDim.z : i32
    %tid = arith.addi %8, %threadIdx.z : i32
    %9 = arith.muli %blockIdx.x, %c4 : i32
    %10 = arith.divsi %tid, %c32 : i32
    %row = arith.addi %9, %10 : i32
    %11 = arith.cmpi slt, %row, %n : i32
    scf.if %11 {
      %12 = arith.muli %row, %c32 : i32
      %13 = arith.remsi %tid, %c32 : i32
      %i = arith.addi %12, %13 : i32
      %14 = arith.index_cast %i : i32 to index
      %15 = memref.load %in[%14] : memref<?xi32>
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %16 = warp.reduce add %w, %15 : !warp.lanes<all, 32>, i32
      memref.store %16, %out[%14] : memref<?xi32>
    }
    gpu.return
  }
}
