// Cuts tiles of 16 into tiles of 8. Each lane gets the sum of its 16, less the
// largest of its 8. Tiles are views, so both sizes are usable side by side.
gpu.module @kernels {
  gpu.func @tiles(%data: memref<64xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %tid = gpu.thread_id x
    %v = memref.load %data[%tid] : memref<64xi32>

    %t16 = warp.tile %w : !warp.lanes<all> -> !warp.tile<16>
    %t8 = warp.tile %t16 : !warp.tile<16> -> !warp.tile<8>
    %max = warp.reduce maxsi %t8, %v : !warp.tile<8>, i32
    %sum = warp.reduce add %t16, %v : !warp.tile<16>, i32

    %result = arith.subi %sum, %max : i32
    memref.store %result, %data[%tid] : memref<64xi32>
    gpu.return
  }
}
