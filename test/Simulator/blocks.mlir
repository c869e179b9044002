// The last warp of 100 threads is partial at each of these widths.
// RUN: %python %S/Inputs/run_cases.py %s 100 8 32 64

memref.global "private" @shared : memref<100xi32, #gpu.address_space<workgroup>>

func.func @entry_size(%w: !warp.lanes<dyn>, %t: i32) -> i32 {
  // EXPECT: min(width, 100 - (t - lane))
  %r = warp.size %w : !warp.lanes<dyn>
  return %r : i32
}

func.func @barrier(%t: i32) -> i32 {
  // EXPECT: 99 - t
  %i99 = arith.constant 99 : index
  %tid = gpu.thread_id x
  %memory = memref.get_global @shared : memref<100xi32, #gpu.address_space<workgroup>>
  memref.store %t, %memory[%tid] : memref<100xi32, #gpu.address_space<workgroup>>
  gpu.barrier
  %other = arith.subi %i99, %tid : index
  %r = memref.load %memory[%other] : memref<100xi32, #gpu.address_space<workgroup>>
  return %r : i32
}

func.func @subgroups(%t: i32) -> index {
  // EXPECT: t + 1000 * -(-100 // width)
  %warp = gpu.subgroup_id : index
  %size = gpu.subgroup_size : index
  %count = gpu.num_subgroups : index
  %lane = gpu.lane_id
  %r = affine.apply affine_map<(w, l, n)[s] -> (w * s + l + 1000 * n)>(%warp, %lane, %count)[%size]
  return %r : index
}
