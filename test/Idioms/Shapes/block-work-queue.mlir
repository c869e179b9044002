// RUN: %run_kernels %s

// Thread 0 takes a row for the block and passes it through shared memory.
gpu.module @kernels {
  gpu.func @block_work_queue(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      workgroup(%ticket: memref<1xi32, 3>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c128 = arith.constant 128 : i32
    %c0_index = arith.constant 0 : index
    %true = arith.constant true
    %0 = gpu.thread_id x
    %threadIdx.x = arith.index_cast %0 : index to i32
    %row = scf.while : () -> i32 {
      %1 = arith.cmpi eq, %threadIdx.x, %c0 : i32
      scf.if %1 {
        %2 = memref.atomic_rmw addi %c1, %out[%c0_index] : (i32, memref<?xi32>) -> i32
        memref.store %2, %ticket[%c0_index] : memref<1xi32, 3>
      }
      gpu.barrier
      %row1 = memref.load %ticket[%c0_index] : memref<1xi32, 3>
      gpu.barrier
      %3 = arith.cmpi sge, %row1, %n : i32
      %4 = arith.xori %3, %true : i1
      scf.condition(%4) %row1 : i32
    } do {
    ^bb0(%row2: i32):
      %5 = arith.muli %row2, %c128 : i32
      %6 = arith.addi %5, %threadIdx.x : i32
      %7 = arith.index_castui %6 : i32 to index
      %8 = memref.load %in[%7] : memref<?xi32>
      %total = warp.reduce add %w, %8 : !warp.lanes<all>, i32
      %9 = warp.elect %w : !warp.lanes<all>
      scf.if %9 {
        %10 = arith.addi %c1, %row2 : i32
        %11 = arith.index_cast %10 : i32 to index
        %12 = memref.atomic_rmw addi %total, %out[%11] : (i32, memref<?xi32>) -> i32
      }
      scf.yield
    }
    gpu.return
  }
}
