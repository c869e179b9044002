// RUN: %run_kernels %s

// A warp per row from `gpu.subgroup_id`, `gpu.lane_id` and their sizes.
gpu.module @kernels {
  gpu.func @subgroup_ids(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : i32
    %c0_index = arith.constant 0 : index
    %c100_index = arith.constant 100 : index
    %warp = gpu.subgroup_id : index
    %warps = gpu.num_subgroups : index
    %width = gpu.subgroup_size : index
    %lane = gpu.lane_id
    %0 = gpu.block_id x
    %1 = arith.muli %0, %warps : index
    %row = arith.addi %1, %warp : index
    %2 = arith.index_cast %n : i32 to index
    %3 = arith.cmpi ult, %row, %2 : index
    scf.if %3 {
      %sum = scf.for %column = %lane to %c100_index step %width iter_args(%sum1 = %c0) -> (i32) {
        %4 = arith.muli %row, %c100_index : index
        %5 = arith.addi %4, %column : index
        %6 = memref.load %in[%5] : memref<?xi32>
        %sum2 = arith.addi %sum1, %6 : i32
        scf.yield %sum2 : i32
      }
      %total = warp.reduce add %w, %sum : !warp.lanes<all>, i32
      %7 = arith.cmpi eq, %lane, %c0_index : index
      scf.if %7 {
        memref.store %total, %out[%row] : memref<?xi32>
      }
    }
    gpu.return
  }
}
