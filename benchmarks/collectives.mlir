// The cases of docs/performance.md. In each, thread t of one block of 256 loads
// in[t] and stores its result to out[t].
gpu.module @collectives {
  gpu.func @copy(%in: memref<256xi32>, %out: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xi32>
    memref.store %v, %out[%t] : memref<256xi32>
    gpu.return
  }

  gpu.func @sum_i32(%in: memref<256xi32>, %out: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xi32>
    %r = warp.reduce add %w, %v : !warp.lanes<all>, i32
    memref.store %r, %out[%t] : memref<256xi32>
    gpu.return
  }

  gpu.func @sum_f32(%in: memref<256xf32>, %out: memref<256xf32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf32>
    %r = warp.reduce add %w, %v : !warp.lanes<all>, f32
    memref.store %r, %out[%t] : memref<256xf32>
    gpu.return
  }

  gpu.func @scan_i32(%in: memref<256xi32>, %out: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xi32>
    %r = warp.scan inclusive add %w, %v : !warp.lanes<all>, i32
    memref.store %r, %out[%t] : memref<256xi32>
    gpu.return
  }

  gpu.func @tile8_f32(%in: memref<256xf32>, %out: memref<256xf32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.tile<8>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf32>
    %r = warp.reduce add %w, %v : !warp.tile<8>, f32
    memref.store %r, %out[%t] : memref<256xf32>
    gpu.return
  }
}
