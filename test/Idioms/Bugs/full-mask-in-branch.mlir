// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Counts positive items. The ballot comes before the branch.
gpu.module @kernels {
  gpu.func @full_mask_in_branch(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%hits: memref<1xi32, 3>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c0_index = arith.constant 0 : index
    %false = arith.constant false
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %isFirst = arith.cmpi eq, %threadIdx.x, %c0 : i32
    scf.if %isFirst {
      memref.store %c0, %hits[%c0_index] : memref<1xi32, 3>
    }
    gpu.barrier
    %4 = arith.cmpi slt, %i, %n : i32
    %hit = scf.if %4 -> i1 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      %7 = arith.cmpi sgt, %6, %c0 : i32
      scf.yield %7 : i1
    } else {
      scf.yield %false : i1
    }
    %voters = warp.ballot %w, %hit : !warp.lanes<all, 32>
    scf.if %hit {
      %8 = warp.mask.first %voters
      %9 = arith.cmpi eq, %lane, %8 : i32
      scf.if %9 {
        %10 = warp.mask.count %voters
        %11 = memref.atomic_rmw addi %10, %hits[%c0_index] : (i32, memref<1xi32, 3>) -> i32
      }
    }
    gpu.barrier
    scf.if %isFirst {
      %12 = memref.load %hits[%c0_index] : memref<1xi32, 3>
      %13 = arith.index_castui %blockIdx.x : i32 to index
      memref.store %12, %out[%13] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: a ballot of the whole warp inside the branch.
gpu.module @kernels {
  gpu.func @full_mask_in_branch(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%hits: memref<1xi32, 3>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c0_index = arith.constant 0 : index
    %false = arith.constant false
    %true = arith.constant true
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = gpu.block_dim x
    %blockDim.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %blockDim.x : i32
    %i = arith.addi %3, %threadIdx.x : i32
    %lane = arith.remui %threadIdx.x, %c32 : i32
    %isFirst = arith.cmpi eq, %threadIdx.x, %c0 : i32
    scf.if %isFirst {
      memref.store %c0, %hits[%c0_index] : memref<1xi32, 3>
    }
    gpu.barrier
    %4 = arith.cmpi slt, %i, %n : i32
    %hit = scf.if %4 -> i1 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      %7 = arith.cmpi sgt, %6, %c0 : i32
      scf.yield %7 : i1
    } else {
      scf.yield %false : i1
    }
    scf.if %hit {
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %voters = warp.ballot %w, %true : !warp.lanes<all, 32>
      %8 = warp.mask.first %voters
      %9 = arith.cmpi eq, %lane, %8 : i32
      scf.if %9 {
        %10 = warp.mask.count %voters
        %11 = memref.atomic_rmw addi %10, %hits[%c0_index] : (i32, memref<1xi32, 3>) -> i32
      }
    }
    gpu.barrier
    scf.if %isFirst {
      %12 = memref.load %hits[%c0_index] : memref<1xi32, 3>
      %13 = arith.index_castui %blockIdx.x : i32 to index
      memref.store %12, %out[%13] : memref<?xi32>
    }
    gpu.return
  }
}
