// Counts how often each key occurs. Lanes with equal keys form a group, and one
// lane per group does the atomic add. Launch one thread per key.
gpu.module @kernels {
  // A `dyn` entry works with any block size.
  gpu.func @histogram(%keys: memref<?xi32>, %counts: memref<?xi32>) kernel {
    %w = warp.entry : !warp.lanes<dyn>
    %c0 = arith.constant 0 : index
    %n = memref.dim %keys, %c0 : memref<?xi32>
    %i = gpu.global_id x

    %inRange = arith.cmpi ult, %i, %n : index
    %busy, %idle = warp.diverge %w if %inRange : !warp.lanes<dyn>
    warp.on %busy : !warp.lanes<dyn> {
      %key = memref.load %keys[%i] : memref<?xi32>
      %peers = warp.group %busy by %key : !warp.lanes<dyn>, i32
      %hits = warp.size %peers : !warp.lanes<dyn>
      %leader = warp.elect %peers : !warp.lanes<dyn>
      scf.if %leader {
        %bin = arith.index_castui %key : i32 to index
        %old = memref.atomic_rmw addi %hits, %counts[%bin] : (i32, memref<?xi32>) -> i32
      }
    }
    %whole = warp.merge %busy, %idle : !warp.lanes<dyn>, !warp.lanes<dyn>
    gpu.return
  }
}
