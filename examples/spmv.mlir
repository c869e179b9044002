// y = A * x for a sparse matrix in CSR form, with a tile of 8 lanes per row.
// Launch at least one block for every 16 rows.
gpu.module @kernels {
  gpu.func @spmv(%rowStarts: memref<?xi32>, %columns: memref<?xi32>, %values: memref<?xf32>,
                 %x: memref<?xf32>, %y: memref<?xf32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %t = warp.entry : !warp.tile<8>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %rows = memref.dim %y, %c0 : memref<?xf32>
    %thread = gpu.global_id x
    %row = arith.divui %thread, %c8 : index
    %position = arith.remui %thread, %c8 : index

    // This branch can divide a warp, but never a tile.
    %hasRow = arith.cmpi ult, %row, %rows : index
    scf.if %hasRow {
      %nextRow = arith.addi %row, %c1 : index
      %startInt = memref.load %rowStarts[%row] : memref<?xi32>
      %endInt = memref.load %rowStarts[%nextRow] : memref<?xi32>
      %start = arith.index_castui %startInt : i32 to index
      %end = arith.index_castui %endInt : i32 to index

      %zero = arith.constant 0.0 : f32
      %first = arith.addi %start, %position : index
      %mine = scf.for %i = %first to %end step %c8 iter_args(%s = %zero) -> f32 {
        %columnInt = memref.load %columns[%i] : memref<?xi32>
        %column = arith.index_castui %columnInt : i32 to index
        %a = memref.load %values[%i] : memref<?xf32>
        %b = memref.load %x[%column] : memref<?xf32>
        %next = math.fma %a, %b, %s : f32
        scf.yield %next : f32
      }
      %dot = warp.reduce add %t, %mine : !warp.tile<8>, f32
      %leader = warp.elect %t : !warp.tile<8>
      scf.if %leader {
        memref.store %dot, %y[%row] : memref<?xf32>
      }
    }
    gpu.return
  }
}
