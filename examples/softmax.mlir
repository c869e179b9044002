// Softmax of each row, with one warp per row. The kernel reads the warp width
// from its handle. Launch at least one block for every two rows.
gpu.module @kernels {
  gpu.func @softmax(%in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %rows = memref.dim %in, %c0 : memref<?x?xf32>
    %columns = memref.dim %in, %c1 : memref<?x?xf32>

    %size = warp.size %w : !warp.lanes<all>
    %width = arith.index_castui %size : i32 to index
    %thread = gpu.global_id x
    %row = arith.divui %thread, %width : index
    %lane = arith.remui %thread, %width : index

    // The checker sees that a whole warp takes this branch or skips it.
    %hasRow = arith.cmpi ult, %row, %rows : index
    scf.if %hasRow {
      // Trip counts differ by lane, so the reductions stand outside the loops.
      %lowest = arith.constant 0xFF800000 : f32
      %laneMax = scf.for %i = %lane to %columns step %width iter_args(%m = %lowest) -> f32 {
        %x = memref.load %in[%row, %i] : memref<?x?xf32>
        %next = arith.maxnumf %m, %x : f32
        scf.yield %next : f32
      }
      %max = warp.reduce maxnumf %w, %laneMax : !warp.lanes<all>, f32

      %zero = arith.constant 0.0 : f32
      %laneSum = scf.for %i = %lane to %columns step %width iter_args(%s = %zero) -> f32 {
        %x = memref.load %in[%row, %i] : memref<?x?xf32>
        %shifted = arith.subf %x, %max : f32
        %e = math.exp %shifted : f32
        memref.store %e, %out[%row, %i] : memref<?x?xf32>
        %next = arith.addf %s, %e : f32
        scf.yield %next : f32
      }
      %sum = warp.reduce add %w, %laneSum : !warp.lanes<all>, f32

      scf.for %i = %lane to %columns step %width {
        %e = memref.load %out[%row, %i] : memref<?x?xf32>
        %y = arith.divf %e, %sum : f32
        memref.store %y, %out[%row, %i] : memref<?x?xf32>
      }
    }
    gpu.return
  }
}
