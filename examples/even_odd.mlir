// Even lanes get the sum of the even lanes, odd lanes the maximum of the odd
// ones. After the merge the warp is whole again, and neighbours swap results.
gpu.module @kernels {
  gpu.func @even_odd(%data: memref<64xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %tid = gpu.thread_id x
    %v = memref.load %data[%tid] : memref<64xi32>

    // From here to the merge, any use of %w is an error.
    %even, %odd = warp.diverge %w by even : !warp.lanes<all>
    %sum = warp.on %even : !warp.lanes<even> -> i32 {
      %s = warp.reduce add %even, %v : !warp.lanes<even>, i32
      warp.yield %s : i32
    }
    %max = warp.on %odd : !warp.lanes<odd> -> i32 {
      %m = warp.reduce maxsi %odd, %v : !warp.lanes<odd>, i32
      warp.yield %m : i32
    }
    %whole, %mine = warp.merge %even(%sum), %odd(%max)
        : !warp.lanes<even>, !warp.lanes<odd> -> i32

    %c1 = arith.constant 1 : i32
    %theirs = warp.shuffle xor %whole, %mine, %c1 : !warp.lanes<all>, i32
    memref.store %theirs, %data[%tid] : memref<64xi32>
    gpu.return
  }
}
