// The k largest finite scores of each row, largest first, and their columns; k
// is the width of %top, at most 32. A short row is filled up with -inf and -1.
// A tile of 32 takes a row, so launch at least one block for every four rows.
gpu.module @kernels {
  gpu.func @top_k(%scores: memref<?x?xf32>, %top: memref<?x?xf32>, %topAt: memref<?x?xi32>)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %t = warp.entry : !warp.tile<32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %lowest = arith.constant 0xFF800000 : f32
    %nowhere = arith.constant -1 : i32
    %rows = memref.dim %scores, %c0 : memref<?x?xf32>
    %columns = memref.dim %scores, %c1 : memref<?x?xf32>
    %thread = gpu.global_id x
    %row = arith.divui %thread, %c32 : index
    %position = arith.remui %thread, %c32 : index

    %hasRow = arith.cmpi ult, %row, %rows : index
    scf.if %hasRow {
      // The tile holds the best 32 so far, in falling order. Every lane makes
      // every trip, so the loop may hold collectives.
      %result, %resultAt = scf.for %base = %c0 to %columns step %c32
          iter_args(%best = %lowest, %bestAt = %nowhere) -> (f32, i32) {
        %column = arith.addi %base, %position : index
        %inRange = arith.cmpi ult, %column, %columns : index
        %score = scf.if %inRange -> f32 {
          %x = memref.load %scores[%row, %column] : memref<?x?xf32>
          scf.yield %x : f32
        } else {
          scf.yield %lowest : f32
        }
        %at = arith.index_castui %column : index to i32

        // Pairing a rising run with a falling one and keeping the larger of
        // each pair leaves the best 32 of the 64.
        %new, %newAt = warp.sort olt %t, %score, %at : !warp.tile<32>, f32, i32
        %better = arith.cmpf ogt, %new, %best : f32
        %kept = arith.select %better, %new, %best : f32
        %keptAt = arith.select %better, %newAt, %bestAt : i32
        %next, %nextAt = warp.sort ogt %t, %kept, %keptAt : !warp.tile<32>, f32, i32
        scf.yield %next, %nextAt : f32, i32
      }

      %k = memref.dim %top, %c1 : memref<?x?xf32>
      %wanted = arith.cmpi ult, %position, %k : index
      scf.if %wanted {
        memref.store %result, %top[%row, %position] : memref<?x?xf32>
        memref.store %resultAt, %topAt[%row, %position] : memref<?x?xi32>
      }
    }
    gpu.return
  }
}
