// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected
// RUN: %run_kernels %s

// One lane writes a header, and the whole warp waits for it.
gpu.module @kernels {
  gpu.func @syncwarp_in_elected_lane(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%header: memref<2xi32, 3>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c32 = arith.constant 32 : i32
    %c64 = arith.constant 64 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.muli %blockIdx.x, %c64 : i32
    %i = arith.addi %2, %threadIdx.x : i32
    %3 = arith.remsi %threadIdx.x, %c32 : i32
    %4 = arith.cmpi eq, %3, %c0 : i32
    scf.if %4 {
      %5 = arith.cmpi slt, %i, %n : i32
      %6 = scf.if %5 -> i32 {
        %7 = arith.index_cast %i : i32 to index
        %8 = memref.load %in[%7] : memref<?xi32>
        scf.yield %8 : i32
      } else {
        scf.yield %c0 : i32
      }
      %9 = arith.divsi %threadIdx.x, %c32 : i32
      %10 = arith.index_cast %9 : i32 to index
      memref.store %6, %header[%10] : memref<2xi32, 3>
    }
    warp.sync %w : !warp.lanes<all, 32>
    %11 = arith.divsi %threadIdx.x, %c32 : i32
    %12 = arith.index_cast %11 : i32 to index
    %own = memref.load %header[%12] : memref<2xi32, 3>
    gpu.barrier
    %13 = arith.cmpi slt, %i, %n : i32
    scf.if %13 {
      %14 = arith.divsi %threadIdx.x, %c32 : i32
      %15 = arith.subi %c1, %14 : i32
      %16 = arith.index_cast %15 : i32 to index
      %17 = memref.load %header[%16] : memref<2xi32, 3>
      %18 = arith.xori %own, %17 : i32
      %19 = arith.index_cast %i : i32 to index
      memref.store %18, %out[%19] : memref<?xi32>
    }
    gpu.return
  }
}

// -----

// The fault: only the lane that writes reaches the sync.
gpu.module @kernels {
  gpu.func @syncwarp_in_elected_lane(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%header: memref<2xi32, 3>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c32 = arith.constant 32 : i32
    %c64 = arith.constant 64 : i32
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %1 = gpu.block_id x
    %blockIdx.x = arith.index_cast %1 : index to i32
    %2 = arith.muli %blockIdx.x, %c64 : i32
    %i = arith.addi %2, %threadIdx.x : i32
    %3 = arith.remsi %threadIdx.x, %c32 : i32
    %4 = arith.cmpi eq, %3, %c0 : i32
    scf.if %4 {
      %5 = arith.cmpi slt, %i, %n : i32
      %6 = scf.if %5 -> i32 {
        %7 = arith.index_cast %i : i32 to index
        %8 = memref.load %in[%7] : memref<?xi32>
        scf.yield %8 : i32
      } else {
        scf.yield %c0 : i32
      }
      %9 = arith.divsi %threadIdx.x, %c32 : i32
      %10 = arith.index_cast %9 : i32 to index
      memref.store %6, %header[%10] : memref<2xi32, 3>
      // expected-error @+2 {{lanes 1-31, which skip it [uniform]}}
      // FAULT: waits for
      warp.sync %w : !warp.lanes<all, 32>
    }
    %11 = arith.divsi %threadIdx.x, %c32 : i32
    %12 = arith.index_cast %11 : i32 to index
    %own = memref.load %header[%12] : memref<2xi32, 3>
    gpu.barrier
    %13 = arith.cmpi slt, %i, %n : i32
    scf.if %13 {
      %14 = arith.divsi %threadIdx.x, %c32 : i32
      %15 = arith.subi %c1, %14 : i32
      %16 = arith.index_cast %15 : i32 to index
      %17 = memref.load %header[%16] : memref<2xi32, 3>
      %18 = arith.xori %own, %17 : i32
      %19 = arith.index_cast %i : i32 to index
      memref.store %18, %out[%19] : memref<?xi32>
    }
    gpu.return
  }
}
