// RUN: %run_kernels %s

// `gpu.global_id` less `gpu.lane_id` is the index of lane 0.
gpu.module @kernels {
  gpu.func @global_id(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %i = gpu.global_id x
    %lane = gpu.lane_id
    %end = arith.index_cast %n : i32 to index
    %0 = arith.subi %i, %lane : index
    %1 = arith.cmpi ult, %0, %end : index
    scf.if %1 {
      %2 = arith.cmpi ult, %i, %end : index
      %3 = scf.if %2 -> i32 {
        %4 = memref.load %in[%i] : memref<?xi32>
        scf.yield %4 : i32
      } else {
        scf.yield %c0 : i32
      }
      %5 = warp.reduce add %w, %3 : !warp.lanes<all>, i32
      memref.store %5, %out[%i] : memref<?xi32>
    }
    gpu.return
  }
}
