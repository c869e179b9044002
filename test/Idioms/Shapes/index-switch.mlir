// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Each warp of the block has a role.
gpu.module @kernels {
  gpu.func @index_switch(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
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
    %4 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %4 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %7 = arith.divui %threadIdx.x, %c32 : i32
    %8 = arith.index_cast %7 : i32 to index
    %r = scf.index_switch %8 -> i32
    case 0 {
      %9 = warp.reduce add %w, %v : !warp.lanes<all, 32>, i32
      scf.yield %9 : i32
    }
    case 1 {
      %10 = warp.scan inclusive add %w, %v : !warp.lanes<all, 32>, i32
      scf.yield %10 : i32
    }
    default {
      scf.yield %v : i32
    }
    %11 = arith.index_cast %i : i32 to index
    memref.store %r, %out[%11] : memref<?xi32>
    gpu.return
  }
}

// -----

// The fault: a role has half a warp.
gpu.module @kernels {
  gpu.func @index_switch(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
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
    %4 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %4 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %7 = arith.divui %threadIdx.x, %c16 : i32
    %8 = arith.index_cast %7 : i32 to index
    %r = scf.index_switch %8 -> i32
    case 0 {
      // expected-error @+2 {{lanes 16-31, which skip it [uniform]}}
      // FAULT: waits for
      %9 = warp.reduce add %w, %v : !warp.lanes<all, 32>, i32
      scf.yield %9 : i32
    }
    case 1 {
      %10 = arith.muli %v, %c2 : i32
      scf.yield %10 : i32
    }
    default {
      scf.yield %v : i32
    }
    %11 = arith.index_cast %i : i32 to index
    memref.store %r, %out[%11] : memref<?xi32>
    gpu.return
  }
}
