// RUN: %run_kernels %s

// One helper serves a half, a tile and the warp.
gpu.module @kernels {
  func.func private @spread(%g: !warp.lanes<dyn>, %v: i32) -> i32 {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %0 = warp.size %g : !warp.lanes<dyn>
    %1 = arith.cmpi sgt, %0, %c1 : i32
    %range = scf.if %1 -> i32 {
      %2 = warp.reduce maxsi %g, %v : !warp.lanes<dyn>, i32
      %3 = warp.reduce minsi %g, %v : !warp.lanes<dyn>, i32
      %range1 = arith.subi %2, %3 : i32
      scf.yield %range1 : i32
    } else {
      scf.yield %c0 : i32
    }
    return %range : i32
  }

  gpu.func @helper_on_any_group(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %4 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %4 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %7 = warp.erase %w : !warp.lanes<all> -> !warp.lanes<dyn>
    %8 = func.call @spread(%7, %v) : (!warp.lanes<dyn>, i32) -> i32
    %9 = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
    %10 = warp.erase %9 : !warp.tile<8> -> !warp.lanes<dyn>
    %11 = func.call @spread(%10, %v) : (!warp.lanes<dyn>, i32) -> i32
    %r = arith.addi %8, %11 : i32
    %12 = arith.cmpi sgt, %v, %c0 : i32
    %positive, %others = warp.diverge %w if %12 : !warp.lanes<all>
    %r1 = warp.on %positive : !warp.lanes<dyn> -> i32 {
      %13 = func.call @spread(%positive, %v) : (!warp.lanes<dyn>, i32) -> i32
      %r2 = arith.addi %r, %13 : i32
      warp.yield %r2 : i32
    }
    %joined, %r3 = warp.merge %positive(%r1), %others(%r)
        : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
    %14 = arith.index_cast %i : i32 to index
    memref.store %r3, %out[%14] : memref<?xi32>
    gpu.return
  }
}
