// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// One barrier between the writer and the readers.
gpu.module @kernels {
  gpu.func @barrier_in_both_arms(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%head: memref<32xi32, 3>) kernel
      attributes {known_block_size = array<i32: 32, 4, 1>} {
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c128 = arith.constant 128 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.thread_id y
    %threadIdx.y = arith.index_cast %1 : index to i32
    %2 = gpu.block_id x
    %blockIdx.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %c128 : i32
    %4 = arith.muli %threadIdx.y, %c32 : i32
    %5 = arith.addi %3, %4 : i32
    %i = arith.addi %5, %threadIdx.x : i32
    %6 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %6 -> i32 {
      %7 = arith.index_cast %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      scf.yield %8 : i32
    } else {
      scf.yield %c0 : i32
    }
    %9 = arith.cmpi eq, %threadIdx.y, %c0 : i32
    scf.if %9 {
      %10 = arith.index_cast %threadIdx.x : i32 to index
      memref.store %v, %head[%10] : memref<32xi32, 3>
    }
    gpu.barrier
    %11 = arith.cmpi ne, %threadIdx.y, %c0 : i32
    %v1 = scf.if %11 -> i32 {
      %12 = arith.index_cast %threadIdx.x : i32 to index
      %13 = memref.load %head[%12] : memref<32xi32, 3>
      %v2 = arith.xori %v, %13 : i32
      scf.yield %v2 : i32
    } else {
      scf.yield %v : i32
    }
    %14 = arith.cmpi slt, %i, %n : i32
    scf.if %14 {
      %15 = arith.index_cast %i : i32 to index
      memref.store %v1, %out[%15] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: each arm has a barrier of its own.
gpu.module @kernels {
  gpu.func @barrier_in_both_arms(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%head: memref<32xi32, 3>) kernel
      attributes {known_block_size = array<i32: 32, 4, 1>} {
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c128 = arith.constant 128 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.thread_id y
    %threadIdx.y = arith.index_cast %1 : index to i32
    %2 = gpu.block_id x
    %blockIdx.x = arith.index_cast %2 : index to i32
    %3 = arith.muli %blockIdx.x, %c128 : i32
    %4 = arith.muli %threadIdx.y, %c32 : i32
    %5 = arith.addi %3, %4 : i32
    %i = arith.addi %5, %threadIdx.x : i32
    %6 = arith.cmpi slt, %i, %n : i32
    %v = scf.if %6 -> i32 {
      %7 = arith.index_cast %i : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      scf.yield %8 : i32
    } else {
      scf.yield %c0 : i32
    }
    %9 = arith.cmpi eq, %threadIdx.y, %c0 : i32
    %v1 = scf.if %9 -> i32 {
      %10 = arith.index_cast %threadIdx.x : i32 to index
      memref.store %v, %head[%10] : memref<32xi32, 3>
      // expected-error @+2 {{[uniform]}}
      // FAULT: barrier
      gpu.barrier
      scf.yield %v : i32
    } else {
      gpu.barrier
      %11 = arith.index_cast %threadIdx.x : i32 to index
      %12 = memref.load %head[%11] : memref<32xi32, 3>
      %v2 = arith.xori %v, %12 : i32
      scf.yield %v2 : i32
    }
    %13 = arith.cmpi slt, %i, %n : i32
    scf.if %13 {
      %14 = arith.index_cast %i : i32 to index
      memref.store %v1, %out[%14] : memref<?xi32>
    }
    gpu.return
  }
}
