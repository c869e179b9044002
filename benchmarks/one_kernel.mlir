// The kernel whose compile time is measured, against peers/one_kernel.cu.
gpu.module @kernels {
  gpu.func @sum_f32(%in: memref<256xf32>, %out: memref<256xf32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf32>
    %r = warp.reduce add %w, %v : !warp.lanes<all>, f32
    memref.store %r, %out[%t] : memref<256xf32>
    gpu.return
  }
}
