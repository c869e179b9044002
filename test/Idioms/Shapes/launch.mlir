// RUN: %run_kernels %s

// A warp per row in a `gpu.launch`. The block size is a constant of the host, and what the body
// captures is uniform.
func.func @launch(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %rows = arith.index_cast %n : i32 to index
  %blocks = arith.ceildivui %rows, %c2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c128, %sy = %c1, %sz = %c1) {
    %w = warp.entry : !warp.lanes<all>
    %first = arith.muli %bx, %sx : index
    %i = arith.addi %first, %tx : index
    %row = arith.divui %i, %c64 : index
    %hasRow = arith.cmpi ult, %row, %rows : index
    scf.if %hasRow {
      %v = memref.load %in[%i] : memref<?xi32>
      %total = warp.reduce add %w, %v : !warp.lanes<all>, i32
      memref.store %total, %out[%i] : memref<?xi32>
    }
    gpu.terminator
  }
  return
}
