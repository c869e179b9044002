// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Blocks and branches: an early return, and a loop with a `break` on a vote and a `continue` on
// a value that the warp loads from one address.
gpu.module @kernels {
  gpu.func @cf_loop(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c50 = arith.constant 50 : i32
    %c96 = arith.constant 96 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    %row = arith.divui %4, %c32 : i32
    %5 = arith.cmpi sge, %row, %n : i32
    cf.cond_br %5, ^exit, ^head(%c0, %c0 : i32, i32)
  ^head(%base: i32, %count: i32):
    %6 = arith.cmpi slt, %base, %c96 : i32
    cf.cond_br %6, ^body, ^done(%count : i32)
  ^body:
    %7 = arith.muli %row, %c96 : i32
    %8 = arith.addi %7, %base : i32
    %9 = arith.addi %8, %lane : i32
    %10 = arith.index_cast %9 : i32 to index
    %v = memref.load %in[%10] : memref<?xi32>
    %11 = arith.cmpi eq, %v, %c50 : i32
    %12 = warp.vote any %w, %11 : !warp.lanes<all, 32>
    cf.cond_br %12, ^done(%count : i32), ^check
  ^check:
    %13 = arith.muli %row, %c96 : i32
    %14 = arith.addi %13, %base : i32
    %15 = arith.index_cast %14 : i32 to index
    %16 = memref.load %in[%15] : memref<?xi32>
    %17 = arith.cmpi slt, %16, %c0 : i32
    cf.cond_br %17, ^latch(%count : i32), ^add
  ^add:
    %18 = warp.reduce add %w, %v : !warp.lanes<all, 32>, i32
    %19 = arith.addi %count, %18 : i32
    cf.br ^latch(%19 : i32)
  ^latch(%kept: i32):
    %20 = arith.addi %base, %c32 : i32
    cf.br ^head(%20, %kept : i32, i32)
  ^done(%total: i32):
    %21 = arith.cmpi eq, %lane, %c0 : i32
    cf.cond_br %21, ^store, ^exit
  ^store:
    %22 = arith.index_cast %row : i32 to index
    memref.store %total, %out[%22] : memref<?xi32>
    cf.br ^exit
  ^exit:
    gpu.return
  }
}

// -----

// The fault: each lane decides for itself whether to continue.
gpu.module @kernels {
  gpu.func @cf_loop(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c50 = arith.constant 50 : i32
    %c96 = arith.constant 96 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %4 = arith.addi %3, %threadIdx.x : i32
    %row = arith.divui %4, %c32 : i32
    %5 = arith.cmpi sge, %row, %n : i32
    cf.cond_br %5, ^exit, ^head(%c0, %c0 : i32, i32)
  ^head(%base: i32, %count: i32):
    %6 = arith.cmpi slt, %base, %c96 : i32
    cf.cond_br %6, ^body, ^done(%count : i32)
  ^body:
    %7 = arith.muli %row, %c96 : i32
    %8 = arith.addi %7, %base : i32
    %9 = arith.addi %8, %lane : i32
    %10 = arith.index_cast %9 : i32 to index
    %v = memref.load %in[%10] : memref<?xi32>
    %11 = arith.cmpi eq, %v, %c50 : i32
    %12 = warp.vote any %w, %11 : !warp.lanes<all, 32>
    cf.cond_br %12, ^done(%count : i32), ^check
  ^check:
    %13 = arith.cmpi slt, %v, %c0 : i32
    cf.cond_br %13, ^latch(%count : i32), ^add
  ^add:
    // expected-error @+2 {{[uniform]}}
    // FAULT: waits for
    %14 = warp.reduce add %w, %v : !warp.lanes<all, 32>, i32
    %15 = arith.addi %count, %14 : i32
    cf.br ^latch(%15 : i32)
  ^latch(%kept: i32):
    %16 = arith.addi %base, %c32 : i32
    cf.br ^head(%16, %kept : i32, i32)
  ^done(%total: i32):
    %17 = arith.cmpi eq, %lane, %c0 : i32
    cf.cond_br %17, ^store, ^exit
  ^store:
    %18 = arith.index_cast %row : i32 to index
    memref.store %total, %out[%18] : memref<?xi32>
    cf.br ^exit
  ^exit:
    gpu.return
  }
}
