// The core of the dialect in one kernel: a static split, a merge with values,
// a shuffle, a tile, and a split that depends on data.
gpu.module @kernels {
  gpu.func @demo(%data: memref<?xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %tid = gpu.thread_id x
    %v = memref.load %data[%tid] : memref<?xi32>
    %c1 = arith.constant 1 : i32

    // The types of the halves are inferred: `even` and `odd`.
    %e, %o = warp.diverge %w by even : !warp.lanes<all>
    %a = warp.on %e : !warp.lanes<even> -> i32 {
      %x = arith.addi %v, %v : i32
      warp.yield %x : i32
    }
    %w1, %r = warp.merge %e(%a), %o(%v) : !warp.lanes<even>, !warp.lanes<odd> -> i32

    %p = warp.shuffle xor %w1, %r, %c1 : !warp.lanes<all>, i32
    %t = warp.tile %w1 : !warp.lanes<all> -> !warp.tile<16>
    %s = warp.reduce add %t, %p : !warp.tile<16>, i32

    // Both halves of a split by a condition are `dyn`.
    %big = arith.cmpi sgt, %s, %v : i32
    %yes, %no = warp.diverge %w1 if %big : !warp.lanes<all>
    warp.on %yes : !warp.lanes<dyn> {
      %n = warp.scan inclusive add %yes, %s : !warp.lanes<dyn>, i32
      memref.store %n, %data[%tid] : memref<?xi32>
    }
    %w2 = warp.merge %yes, %no : !warp.lanes<dyn>, !warp.lanes<dyn>
    gpu.return
  }
}
