// Writes one partial sum per block: each warp sums its lanes, then the first
// warp sums the warps. A second launch of one block sums the partial sums.
// This is `warp.block.reduce` written out.
!scratch = memref<8xf32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @two_stage_sum(%in: memref<?xf32>, %partial: memref<?xf32>)
      workgroup(%warpSums: !scratch) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0.0 : f32
    %n = memref.dim %in, %c0 : memref<?xf32>
    %tid = gpu.thread_id x
    %threads = gpu.block_dim x
    %blocks = gpu.grid_dim x
    %size = warp.size %w : !warp.lanes<all>
    %width = arith.index_castui %size : i32 to index
    %warp = arith.divui %tid, %width : index

    %first = gpu.global_id x
    %stride = arith.muli %blocks, %threads : index
    %mine = scf.for %i = %first to %n step %stride iter_args(%s = %zero) -> f32 {
      %x = memref.load %in[%i] : memref<?xf32>
      %next = arith.addf %s, %x : f32
      scf.yield %next : f32
    }
    %warpSum = warp.reduce add %w, %mine : !warp.lanes<all>, f32
    %leader = warp.elect %w : !warp.lanes<all>
    scf.if %leader {
      memref.store %warpSum, %warpSums[%warp] : !scratch
    }
    gpu.barrier

    // There are at most 8 warps, so a tile of 8 in the first one sums them.
    // Lanes without a warp's sum add zero.
    %isFirstWarp = arith.cmpi eq, %warp, %c0 : index
    scf.if %isFirstWarp {
      %warps = arith.divui %threads, %width : index
      %hasSum = arith.cmpi ult, %tid, %warps : index
      %part = scf.if %hasSum -> f32 {
        %s = memref.load %warpSums[%tid] : !scratch
        scf.yield %s : f32
      } else {
        scf.yield %zero : f32
      }
      %eight = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
      %total = warp.reduce add %eight, %part : !warp.tile<8>, f32
      scf.if %leader {
        %block = gpu.block_id x
        memref.store %total, %partial[%block] : memref<?xf32>
      }
    }
    gpu.return
  }
}
