// Finds the largest of 64 values and its first index, with a combiner region
// over two values, in a function that borrows the caller's handle.
gpu.module @kernels {
  func.func private @block_argmax(%w: !warp.lanes<all>, %v: f32, %at: i32) -> (f32, i32) {
    // %a comes from lower threads than %b, so a tie keeps the first index.
    %max, %maxAt = warp.block.reduce %w, %v, %at : !warp.lanes<all>, f32, i32 {
    ^bb0(%a: f32, %aAt: i32, %b: f32, %bAt: i32):
      %later = arith.cmpf ogt, %b, %a : f32
      %best = arith.select %later, %b, %a : f32
      %bestAt = arith.select %later, %bAt, %aAt : i32
      warp.yield %best, %bestAt : f32, i32
    }
    return %max, %maxAt : f32, i32
  }

  gpu.func @argmax(%in: memref<64xf32>, %out: memref<1xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    %v = memref.load %in[%tid] : memref<64xf32>
    %at = arith.index_castui %tid : index to i32
    %max, %maxAt = func.call @block_argmax(%w, %v, %at)
        : (!warp.lanes<all>, f32, i32) -> (f32, i32)
    %isFirst = arith.cmpi eq, %tid, %c0 : index
    scf.if %isFirst {
      memref.store %maxAt, %out[%c0] : memref<1xi32>
    }
    gpu.return
  }
}
