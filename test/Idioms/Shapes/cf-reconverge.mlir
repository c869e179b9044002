// RUN: %run_kernels %s

// Lanes leave a `cf` loop one by one, take different arms, and meet again for the sum.
gpu.module @kernels {
  gpu.func @cf_reconverge(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c16 = arith.constant 16 : i32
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
    cf.br ^head(%5, %c0 : i32, i32)
  ^head(%rest: i32, %ones: i32):
    %8 = arith.cmpi eq, %rest, %c0 : i32
    cf.cond_br %8, ^counted, ^step
  ^step:
    %9 = arith.subi %rest, %c1 : i32
    %10 = arith.andi %rest, %9 : i32
    %11 = arith.addi %ones, %c1 : i32
    cf.br ^head(%10, %11 : i32, i32)
  ^counted:
    %12 = arith.cmpi sgt, %ones, %c16 : i32
    cf.cond_br %12, ^negate, ^join(%ones : i32)
  ^negate:
    %13 = arith.subi %c0, %ones : i32
    cf.br ^join(%13 : i32)
  ^join(%mine: i32):
    %14 = warp.reduce add %w, %mine : !warp.lanes<all>, i32
    %15 = arith.index_cast %i : i32 to index
    memref.store %14, %out[%15] : memref<?xi32>
    gpu.return
  }
}
