// RUN: %run_kernels %s

// A tree in shared memory, with a barrier per level, down to 64 items. Then `if (tid < 32)`.
gpu.module @kernels {
  gpu.func @tree_then_warp(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%cell: memref<256xi32, 3>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c32 = arith.constant 32 : i32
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
    %8 = arith.index_castui %threadIdx.x : i32 to index
    memref.store %5, %cell[%8] : memref<256xi32, 3>
    gpu.barrier
    %half = arith.divui %blockDim.x, %c2 : i32
    %half1 = scf.while (%half2 = %half) : (i32) -> i32 {
      %9 = arith.cmpi ugt, %half2, %c32 : i32
      scf.condition(%9) %half2 : i32
    } do {
    ^bb0(%half3: i32):
      %10 = arith.cmpi ult, %threadIdx.x, %half3 : i32
      scf.if %10 {
        %11 = memref.load %cell[%8] : memref<256xi32, 3>
        %12 = arith.addi %threadIdx.x, %half3 : i32
        %13 = arith.index_castui %12 : i32 to index
        %14 = memref.load %cell[%13] : memref<256xi32, 3>
        %15 = arith.addi %11, %14 : i32
        memref.store %15, %cell[%8] : memref<256xi32, 3>
      }
      gpu.barrier
      %half4 = arith.shrui %half3, %c1 : i32
      scf.yield %half4 : i32
    }
    %16 = arith.cmpi ult, %threadIdx.x, %c32 : i32
    scf.if %16 {
      %17 = memref.load %cell[%8] : memref<256xi32, 3>
      %18 = arith.addi %threadIdx.x, %c32 : i32
      %19 = arith.index_castui %18 : i32 to index
      %20 = memref.load %cell[%19] : memref<256xi32, 3>
      %21 = arith.addi %17, %20 : i32
      %total = warp.reduce add %w, %21 : !warp.lanes<all, 32>, i32
      %22 = arith.cmpi eq, %threadIdx.x, %c0 : i32
      scf.if %22 {
        %23 = arith.index_castui %blockIdx.x : i32 to index
        memref.store %total, %out[%23] : memref<?xi32>
      }
    }
    gpu.return
  }
}
