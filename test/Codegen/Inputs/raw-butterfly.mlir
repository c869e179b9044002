// examples/butterfly.mlir without a warp op or type.
gpu.module @kernels {
  gpu.func @butterfly(%data: memref<64xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %all = arith.constant -1 : i32
    %clamp = arith.constant 31 : i32
    %tid = gpu.thread_id x
    %s0 = memref.load %data[%tid] : memref<64xf32>
    %c16 = arith.constant 16 : i32
    %p1 = nvvm.shfl.sync bfly %all, %s0, %c16, %clamp : f32 -> f32
    %s1 = arith.addf %s0, %p1 : f32
    %c8 = arith.constant 8 : i32
    %p2 = nvvm.shfl.sync bfly %all, %s1, %c8, %clamp : f32 -> f32
    %s2 = arith.addf %s1, %p2 : f32
    %c4 = arith.constant 4 : i32
    %p3 = nvvm.shfl.sync bfly %all, %s2, %c4, %clamp : f32 -> f32
    %s3 = arith.addf %s2, %p3 : f32
    %c2 = arith.constant 2 : i32
    %p4 = nvvm.shfl.sync bfly %all, %s3, %c2, %clamp : f32 -> f32
    %s4 = arith.addf %s3, %p4 : f32
    %c1 = arith.constant 1 : i32
    %p5 = nvvm.shfl.sync bfly %all, %s4, %c1, %clamp : f32 -> f32
    %s5 = arith.addf %s4, %p5 : f32
    memref.store %s5, %data[%tid] : memref<64xf32>
    gpu.return
  }
}
