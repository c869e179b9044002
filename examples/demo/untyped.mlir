// The bug in upstream MLIR's ops: one lane enters the branch, and its shuffles
// read 31 lanes that are not there.
gpu.module @kernels {
  gpu.func @sum(%in: memref<32xi32>, %out: memref<1xi32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %tid = gpu.thread_id x
    %v = memref.load %in[%tid] : memref<32xi32>
    %warps = arith.constant 1 : index
    %inRange = arith.cmpi ult, %tid, %warps : index
    scf.if %inRange {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c5 = arith.constant 5 : i32
      %c16 = arith.constant 16 : i32
      %c32 = arith.constant 32 : i32
      %sum = scf.for %step = %c0 to %c5 step %c1 iter_args(%s = %v) -> i32 : i32 {
        %offset = arith.shrui %c16, %step : i32
        %other, %valid = gpu.shuffle down %s, %offset, %c32 : i32
        %next = arith.addi %s, %other : i32
        scf.yield %next : i32
      }
      memref.store %sum, %out[%tid] : memref<1xi32>
    }
    gpu.return
  }
}
