// Copies the positive values to the front of %out, with one atomic per warp.
// %count starts at 0. Order is kept within a warp, not between warps. Launch
// one thread per value.
gpu.module @kernels {
  gpu.func @compact(%in: memref<?xi32>, %out: memref<?xi32>, %count: memref<1xi32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %n = memref.dim %in, %c0 : memref<?xi32>
    %i = gpu.global_id x

    // Lanes past the end stay, with a value that is not kept.
    %inRange = arith.cmpi ult, %i, %n : index
    %v = scf.if %inRange -> i32 {
      %x = memref.load %in[%i] : memref<?xi32>
      scf.yield %x : i32
    } else {
      scf.yield %zero : i32
    }
    %keep = arith.cmpi sgt, %v, %zero : i32
    %kept = warp.ballot %w, %keep : !warp.lanes<all>

    // The first lane reserves room for the whole warp.
    %leader = warp.elect %w : !warp.lanes<all>
    %reserved = scf.if %leader -> i32 {
      %needed = warp.mask.count %kept
      %old = memref.atomic_rmw addi %needed, %count[%c0] : (i32, memref<1xi32>) -> i32
      scf.yield %old : i32
    } else {
      scf.yield %zero : i32
    }
    %start = warp.broadcast %w, %reserved : !warp.lanes<all>, i32

    %lane = warp.rank %w : !warp.lanes<all>
    scf.if %keep {
      %before = warp.mask.count_below %kept, %lane
      %slot = arith.addi %start, %before : i32
      %at = arith.index_castui %slot : i32 to index
      memref.store %v, %out[%at] : memref<?xi32>
    }
    gpu.return
  }
}
