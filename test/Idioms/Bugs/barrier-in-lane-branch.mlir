// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Even threads move a cell. The branch is cut in two around the barrier.
gpu.module @kernels {
  gpu.func @barrier_in_lane_branch(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%cell: memref<32xi32, 3>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c3 = arith.constant 3 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.muli %blockIdx.x, %c32 : i32
    %i = arith.addi %2, %threadIdx.x : i32
    %3 = arith.cmpi slt, %i, %n : i32
    %4 = scf.if %3 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %7 = arith.index_cast %threadIdx.x : i32 to index
    memref.store %4, %cell[%7] : memref<32xi32, 3>
    gpu.barrier
    %8 = arith.remsi %threadIdx.x, %c2 : i32
    %isEven = arith.cmpi eq, %8, %c0 : i32
    %moved = scf.if %isEven -> i32 {
      %9 = arith.addi %threadIdx.x, %c3 : i32
      %10 = arith.remsi %9, %c32 : i32
      %11 = arith.index_cast %10 : i32 to index
      %moved1 = memref.load %cell[%11] : memref<32xi32, 3>
      scf.yield %moved1 : i32
    } else {
      scf.yield %c0 : i32
    }
    gpu.barrier
    scf.if %isEven {
      %12 = arith.addi %threadIdx.x, %c1 : i32
      %13 = arith.index_cast %12 : i32 to index
      memref.store %moved, %cell[%13] : memref<32xi32, 3>
    }
    gpu.barrier
    %14 = arith.cmpi slt, %i, %n : i32
    scf.if %14 {
      %15 = memref.load %cell[%7] : memref<32xi32, 3>
      %16 = arith.index_cast %i : i32 to index
      memref.store %15, %out[%16] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: only even threads reach the second barrier.
gpu.module @kernels {
  gpu.func @barrier_in_lane_branch(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%cell: memref<32xi32, 3>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c3 = arith.constant 3 : i32
    %c32 = arith.constant 32 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.muli %blockIdx.x, %c32 : i32
    %i = arith.addi %2, %threadIdx.x : i32
    %3 = arith.cmpi slt, %i, %n : i32
    %4 = scf.if %3 -> i32 {
      %5 = arith.index_cast %i : i32 to index
      %6 = memref.load %in[%5] : memref<?xi32>
      scf.yield %6 : i32
    } else {
      scf.yield %c0 : i32
    }
    %7 = arith.index_cast %threadIdx.x : i32 to index
    memref.store %4, %cell[%7] : memref<32xi32, 3>
    gpu.barrier
    %8 = arith.remsi %threadIdx.x, %c2 : i32
    %isEven = arith.cmpi eq, %8, %c0 : i32
    scf.if %isEven {
      %9 = arith.addi %threadIdx.x, %c3 : i32
      %10 = arith.remsi %9, %c32 : i32
      %11 = arith.index_cast %10 : i32 to index
      %moved = memref.load %cell[%11] : memref<32xi32, 3>
      // expected-error @+2 {{[uniform]}}
      // FAULT: barrier
      gpu.barrier
      %12 = arith.addi %threadIdx.x, %c1 : i32
      %13 = arith.index_cast %12 : i32 to index
      memref.store %moved, %cell[%13] : memref<32xi32, 3>
    }
    gpu.barrier
    %14 = arith.cmpi slt, %i, %n : i32
    scf.if %14 {
      %15 = memref.load %cell[%7] : memref<32xi32, 3>
      %16 = arith.index_cast %i : i32 to index
      memref.store %15, %out[%16] : memref<?xi32>
    }
    gpu.return
  }
}
