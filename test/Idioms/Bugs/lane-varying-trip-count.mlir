// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// Counts items that are not zero. The bounds test is in the vote, not in the loop.
gpu.module @kernels {
  gpu.func @lane_varying_trip_count(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%found: memref<4xi32, 3>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c128 = arith.constant 128 : i32
    %c0_index = arith.constant 0 : index
    %c1_index = arith.constant 1 : index
    %c2_index = arith.constant 2 : index
    %c3_index = arith.constant 3 : index
    %false = arith.constant false
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %count = scf.for %base = %c0 to %n step %c128 iter_args(%count1 = %c0) -> (i32) : i32 {
      %i = arith.addi %base, %threadIdx.x : i32
      %2 = arith.cmpi slt, %i, %n : i32
      %3 = scf.if %2 -> i1 {
        %4 = arith.index_cast %i : i32 to index
        %5 = memref.load %in[%4] : memref<?xi32>
        %6 = arith.cmpi ne, %5, %c0 : i32
        scf.yield %6 : i1
      } else {
        scf.yield %false : i1
      }
      %7 = warp.ballot %w, %3 : !warp.lanes<all, 32>
      %8 = warp.mask.count %7
      %count2 = arith.addi %count1, %8 : i32
      scf.yield %count2 : i32
    }
    %9 = arith.remsi %threadIdx.x, %c32 : i32
    %10 = arith.cmpi eq, %9, %c0 : i32
    scf.if %10 {
      %11 = arith.divsi %threadIdx.x, %c32 : i32
      %12 = arith.index_cast %11 : i32 to index
      memref.store %count, %found[%12] : memref<4xi32, 3>
    }
    gpu.barrier
    %13 = arith.cmpi eq, %threadIdx.x, %c0 : i32
    scf.if %13 {
      %14 = memref.load %found[%c0_index] : memref<4xi32, 3>
      %15 = memref.load %found[%c1_index] : memref<4xi32, 3>
      %16 = arith.addi %14, %15 : i32
      %17 = memref.load %found[%c2_index] : memref<4xi32, 3>
      %18 = arith.addi %16, %17 : i32
      %19 = memref.load %found[%c3_index] : memref<4xi32, 3>
      %20 = arith.addi %18, %19 : i32
      %21 = arith.index_castui %blockIdx.x : i32 to index
      memref.store %20, %out[%21] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: lanes past the end leave the loop before the others.
gpu.module @kernels {
  gpu.func @lane_varying_trip_count(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%found: memref<4xi32, 3>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c32 = arith.constant 32 : i32
    %c128 = arith.constant 128 : i32
    %c0_index = arith.constant 0 : index
    %c1_index = arith.constant 1 : index
    %c2_index = arith.constant 2 : index
    %c3_index = arith.constant 3 : index
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %count = scf.for %i = %threadIdx.x to %n step %c128 iter_args(%count1 = %c0) -> (i32) : i32 {
      %2 = arith.index_cast %i : i32 to index
      %3 = memref.load %in[%2] : memref<?xi32>
      %4 = arith.cmpi ne, %3, %c0 : i32
      // expected-error @+2 {{[uniform]}}
      // FAULT: waits for
      %5 = warp.ballot %w, %4 : !warp.lanes<all, 32>
      %6 = warp.mask.count %5
      %count2 = arith.addi %count1, %6 : i32
      scf.yield %count2 : i32
    }
    %7 = arith.remsi %threadIdx.x, %c32 : i32
    %8 = arith.cmpi eq, %7, %c0 : i32
    scf.if %8 {
      %9 = arith.divsi %threadIdx.x, %c32 : i32
      %10 = arith.index_cast %9 : i32 to index
      memref.store %count, %found[%10] : memref<4xi32, 3>
    }
    gpu.barrier
    %11 = arith.cmpi eq, %threadIdx.x, %c0 : i32
    scf.if %11 {
      %12 = memref.load %found[%c0_index] : memref<4xi32, 3>
      %13 = memref.load %found[%c1_index] : memref<4xi32, 3>
      %14 = arith.addi %12, %13 : i32
      %15 = memref.load %found[%c2_index] : memref<4xi32, 3>
      %16 = arith.addi %14, %15 : i32
      %17 = memref.load %found[%c3_index] : memref<4xi32, 3>
      %18 = arith.addi %16, %17 : i32
      %19 = arith.index_castui %blockIdx.x : i32 to index
      memref.store %18, %out[%19] : memref<?xi32>
    }
    gpu.return
  }
}
