// RUN: %python %S/Inputs/run_cases.py %s 64 32 64

func.func @result_outside_its_lanes(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %c5 = arith.constant 5 : i32
  %rest, %first = warp.diverge %w by not_lane0 : !warp.lanes<all>
  %x = warp.on %rest : !warp.lanes<not_lane0> -> i32 {
    warp.yield %t : i32
  }
  %all = warp.merge %rest, %first : !warp.lanes<not_lane0>, !warp.lanes<lane0>
  %moved = warp.shuffle xor %w, %x, %c5 : !warp.lanes<all>, i32
  %own = memref.alloca() : memref<i32>
  // FAULT: 'memref.store' stores an undefined value (block 0, warp 0, lane 5)
  memref.store %moved, %own[] : memref<i32>
  return %t : i32
}

func.func @spreads_over_its_group(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %c32 = arith.constant 32 : i32
  %c1 = arith.constant 1 : i32
  %amount = arith.subi %c32, %t : i32
  %x = arith.shli %c1, %amount : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %sum = warp.reduce add %tile, %x : !warp.tile<4>, i32
  %p = arith.trunci %sum : i32 to i1
  %any = warp.vote any %tile, %p : !warp.tile<4>
  // FAULT: 'scf.if' branches on an undefined value (block 0, warp 0, lanes 0-3
  scf.if %any {
  }
  return %t : i32
}

func.func @address(%t: i32) -> i32 {
  %i0 = arith.constant 0 : index
  %own = memref.alloca() : memref<4xi32>
  %none = ub.poison : index
  %at = arith.andi %none, %i0 : index
  // FAULT: 'memref.load' takes its address from an undefined value
  %r = memref.load %own[%at] : memref<4xi32>
  return %r : i32
}

func.func @unwritten_memory(%t: i32) -> i32 {
  %own = memref.alloca() : memref<i32>
  %x = memref.load %own[] : memref<i32>
  // FAULT: 'arith.divui' divides by an undefined value
  %r = arith.divui %t, %x : i32
  return %r : i32
}

func.func @broken_promise(%t: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %x = arith.subi %t, %c3 overflow<nuw> : i32
  // FAULT: 'scf.for' branches on an undefined value (block 0, warp 0, lanes 0-2)
  scf.for %k = %c0 to %x step %c1 : i32 {
  }
  return %t : i32
}

func.func @inexact_division(%t: i32) -> i32 {
  %c2 = arith.constant 2 : i32
  %x = arith.divui %t, %c2 exact : i32
  %at = arith.index_cast %x : i32 to index
  // FAULT: 'scf.index_switch' branches on an undefined value (block 0, warp 0, lanes 1, 3, ...
  scf.index_switch %at
  default {
  }
  return %t : i32
}

func.func @float_out_of_range(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %x = arith.uitofp %t : i32 to f32
  %small = arith.fptosi %x : f32 to i5
  // FAULT: 'warp.group' groups by an undefined value (block 0, warp 0, lanes 16-{width - 1})
  %g = warp.group %w by %small : !warp.lanes<all>, i5
  return %t : i32
}

func.func @vector_index(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %tid = gpu.thread_id x
  %v = arith.constant dense<true> : vector<4xi1>
  %p = vector.extract %v[%tid] : i1 from vector<4xi1>
  // FAULT: 'warp.diverge' branches on an undefined value (block 0, warp 0, lanes 4-{width - 1})
  %yes, %no = warp.diverge %w if %p : !warp.lanes<all>
  return %t : i32
}
