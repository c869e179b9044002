// Replaces each positive value by the sum of its warp's positive values, and
// each other value by the minimum of the others.
gpu.module @kernels {
  gpu.func @data_split(%data: memref<64xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %tid = gpu.thread_id x
    %v = memref.load %data[%tid] : memref<64xi32>

    // The halves are known only at run time, and either may be empty.
    %zero = arith.constant 0 : i32
    %isPositive = arith.cmpi sgt, %v, %zero : i32
    %positive, %others = warp.diverge %w if %isPositive : !warp.lanes<all>
    %sum = warp.on %positive : !warp.lanes<dyn> -> i32 {
      %s = warp.reduce add %positive, %v : !warp.lanes<dyn>, i32
      warp.yield %s : i32
    }
    %min = warp.on %others : !warp.lanes<dyn> -> i32 {
      %m = warp.reduce minsi %others, %v : !warp.lanes<dyn>, i32
      warp.yield %m : i32
    }
    %whole, %result = warp.merge %positive(%sum), %others(%min)
        : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32

    memref.store %result, %data[%tid] : memref<64xi32>
    gpu.return
  }
}
