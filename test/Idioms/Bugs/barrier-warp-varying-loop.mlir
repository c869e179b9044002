// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// The loop steps over whole blocks of items, so each barrier has every thread.
gpu.module @kernels {
  gpu.func @barrier_warp_varying_loop(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%sums: memref<128xi32, 3>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : i32
    %c128 = arith.constant 128 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.index_cast %threadIdx.x : i32 to index
    memref.store %c0, %sums[%2] : memref<128xi32, 3>
    scf.for %base = %c0 to %n step %c128 : i32 {
      %i = arith.addi %base, %threadIdx.x : i32
      gpu.barrier
      %3 = arith.cmpi slt, %i, %n : i32
      scf.if %3 {
        %4 = arith.divsi %i, %c128 : i32
        %5 = arith.addi %threadIdx.x, %4 : i32
        %slot = arith.remsi %5, %c128 : i32
        %6 = arith.index_cast %slot : i32 to index
        %7 = memref.load %sums[%6] : memref<128xi32, 3>
        %8 = arith.index_cast %i : i32 to index
        %9 = memref.load %in[%8] : memref<?xi32>
        %10 = arith.addi %7, %9 : i32
        memref.store %10, %sums[%6] : memref<128xi32, 3>
      }
    }
    gpu.barrier
    %11 = memref.load %sums[%2] : memref<128xi32, 3>
    %12 = arith.muli %blockIdx.x, %c128 : i32
    %13 = arith.addi %12, %threadIdx.x : i32
    %14 = arith.index_castui %13 : i32 to index
    memref.store %11, %out[%14] : memref<?xi32>
    gpu.return
  }
}

// -----

// The fault: the bound is rounded up to a warp, so warps make different numbers of trips.
gpu.module @kernels {
  gpu.func @barrier_warp_varying_loop(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%sums: memref<128xi32, 3>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : i32
    %c31 = arith.constant 31 : i32
    %c32 = arith.constant 32 : i32
    %c128 = arith.constant 128 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.index_cast %threadIdx.x : i32 to index
    memref.store %c0, %sums[%2] : memref<128xi32, 3>
    %3 = arith.addi %n, %c31 : i32
    %4 = arith.divsi %3, %c32 : i32
    %5 = arith.muli %4, %c32 : i32
    scf.for %i = %threadIdx.x to %5 step %c128 : i32 {
      // expected-error @+2 {{[uniform]}}
      // FAULT: barrier
      gpu.barrier
      %6 = arith.cmpi slt, %i, %n : i32
      scf.if %6 {
        %7 = arith.divsi %i, %c128 : i32
        %8 = arith.addi %threadIdx.x, %7 : i32
        %slot = arith.remsi %8, %c128 : i32
        %9 = arith.index_cast %slot : i32 to index
        %10 = memref.load %sums[%9] : memref<128xi32, 3>
        %11 = arith.index_cast %i : i32 to index
        %12 = memref.load %in[%11] : memref<?xi32>
        %13 = arith.addi %10, %12 : i32
        memref.store %13, %sums[%9] : memref<128xi32, 3>
      }
    }
    gpu.barrier
    %14 = memref.load %sums[%2] : memref<128xi32, 3>
    %15 = arith.muli %blockIdx.x, %c128 : i32
    %16 = arith.addi %15, %threadIdx.x : i32
    %17 = arith.index_castui %16 : i32 to index
    memref.store %14, %out[%17] : memref<?xi32>
    gpu.return
  }
}
