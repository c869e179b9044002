// RUN: %run_kernels %s

// Each row of the block sums its items. A row is a tile, whatever the warp width.
gpu.module @kernels {
  gpu.func @group_mask_overshift(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 32, 4, 1>} {
    %w = warp.entry : !warp.tile<32>
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.thread_id y
    %threadIdx.y = arith.index_cast %1 : index to i32
    %2 = gpu.block_id x
    %blockIdx.x = arith.index_cast %2 : index to i32
    %3 = gpu.block_dim x
    %blockDim.x = arith.index_cast %3 : index to i32
    %4 = gpu.block_dim y
    %blockDim.y = arith.index_cast %4 : index to i32
    %5 = arith.muli %blockIdx.x, %blockDim.y : i32
    %row = arith.addi %5, %threadIdx.y : i32
    %6 = arith.cmpi slt, %row, %n : i32
    %v = scf.if %6 -> i32 {
      %7 = arith.muli %row, %blockDim.x : i32
      %8 = arith.addi %7, %threadIdx.x : i32
      %9 = arith.index_castui %8 : i32 to index
      %10 = memref.load %in[%9] : memref<?xi32>
      scf.yield %10 : i32
    } else {
      scf.yield %c0 : i32
    }
    %d = arith.divui %blockDim.x, %c2 : i32
    %v1, %d1 = scf.while (%v2 = %v, %d2 = %d) : (i32, i32) -> (i32, i32) {
      %11 = arith.cmpi ugt, %d2, %c0 : i32
      scf.condition(%11) %v2, %d2 : i32, i32
    } do {
    ^bb0(%v3: i32, %d3: i32):
      %12 = warp.shuffle down %w, %v3, %d3 : !warp.tile<32>, i32
      %v4 = arith.addi %v3, %12 : i32
      %d4 = arith.divui %d3, %c2 : i32
      scf.yield %v4, %d4 : i32, i32
    }
    %13 = arith.cmpi eq, %threadIdx.x, %c0 : i32
    %14 = arith.cmpi slt, %row, %n : i32
    %15 = arith.andi %13, %14 : i1
    scf.if %15 {
      %16 = arith.index_cast %row : i32 to index
      memref.store %v1, %out[%16] : memref<?xi32>
    }
    gpu.return
  }
}

// Unwritable: a tile's mask is derived from its type, so there is no shift to get wrong.
