// The same bug with a handle, which says that all 32 lanes take part.
gpu.module @kernels {
  gpu.func @sum(%in: memref<32xi32>, %out: memref<1xi32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    %tid = gpu.thread_id x
    %v = memref.load %in[%tid] : memref<32xi32>
    %warps = arith.constant 1 : index
    %inRange = arith.cmpi ult, %tid, %warps : index
    scf.if %inRange {
      %sum = warp.reduce add %w, %v : !warp.lanes<all, 32>, i32
      memref.store %sum, %out[%tid] : memref<1xi32>
    }
    gpu.return
  }
}
