// RUN: %run_kernels %s

// The warp loops until no lane has a digit left.
gpu.module @kernels {
  gpu.func @while_any_loop(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c10 = arith.constant 10 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi slt, %i, %n : i32
    %rest = scf.if %4 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %digits, %rest1 = scf.while (%digits1 = %c0, %rest2 = %rest) : (i32, i32) -> (i32, i32) {
      %7 = arith.cmpi ne, %rest2, %c0 : i32
      %8 = warp.vote any %w, %7 : !warp.lanes<all, 32>
      scf.condition(%8) %digits1, %rest2 : i32, i32
    } do {
    ^bb0(%digits2: i32, %rest3: i32):
      %9 = arith.remui %rest3, %c10 : i32
      %10 = warp.reduce maxui %w, %9 : !warp.lanes<all, 32>, i32
      %digits3 = arith.addi %digits2, %10 : i32
      %11 = arith.cmpi ne, %rest3, %c0 : i32
      %rest4 = scf.if %11 -> i32 {
        %rest5 = arith.divui %rest3, %c10 : i32
        scf.yield %rest5 : i32
      } else {
        scf.yield %rest3 : i32
      }
      scf.yield %digits3, %rest4 : i32, i32
    }
    %12 = arith.cmpi slt, %i, %n : i32
    scf.if %12 {
      %13 = arith.index_cast %i : i32 to index
      memref.store %digits, %out[%13] : memref<?xi32>
    }
    gpu.return
  }
}
