// Sums each run of 32 values with five xor shuffles. A tile of 32 is the whole
// of a 32-lane warp and half of a 64-lane one, so five steps are right on both.
gpu.module @kernels {
  gpu.func @butterfly(%data: memref<64xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = warp.entry : !warp.tile<32>
    %tid = gpu.thread_id x
    %s0 = memref.load %data[%tid] : memref<64xf32>

    %c16 = arith.constant 16 : i32
    %p1 = warp.shuffle xor %t, %s0, %c16 : !warp.tile<32>, f32
    %s1 = arith.addf %s0, %p1 : f32
    %c8 = arith.constant 8 : i32
    %p2 = warp.shuffle xor %t, %s1, %c8 : !warp.tile<32>, f32
    %s2 = arith.addf %s1, %p2 : f32
    %c4 = arith.constant 4 : i32
    %p3 = warp.shuffle xor %t, %s2, %c4 : !warp.tile<32>, f32
    %s3 = arith.addf %s2, %p3 : f32
    %c2 = arith.constant 2 : i32
    %p4 = warp.shuffle xor %t, %s3, %c2 : !warp.tile<32>, f32
    %s4 = arith.addf %s3, %p4 : f32
    %c1 = arith.constant 1 : i32
    %p5 = warp.shuffle xor %t, %s4, %c1 : !warp.tile<32>, f32
    %s5 = arith.addf %s4, %p5 : f32

    memref.store %s5, %data[%tid] : memref<64xf32>
    gpu.return
  }
}
