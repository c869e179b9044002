// Subtracts from each f64 the one in the lane below it. The hardware moves 32
// bits at a time; both words of the value always come from the same lane.
gpu.module @kernels {
  gpu.func @shuffle_f64(%data: memref<64xf64>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %tid = gpu.thread_id x
    %v = memref.load %data[%tid] : memref<64xf64>

    // Lane 0 has no lane below it, and gets the value after `or`.
    %c1 = arith.constant 1 : i32
    %zero = arith.constant 0.0 : f64
    %below = warp.shuffle up %w, %v, %c1 or %zero : !warp.lanes<all>, f64

    %step = arith.subf %v, %below : f64
    memref.store %step, %data[%tid] : memref<64xf64>
    gpu.return
  }
}
