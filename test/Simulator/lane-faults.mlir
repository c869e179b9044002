// RUN: %python %S/Inputs/run_cases.py %s 128 32 64

func.func @absent(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %c70 = arith.constant 70 : i32
  %p = arith.cmpi ult, %t, %c70 : i32
  scf.if %p {
    // FAULT: 'warp.reduce' waits for absent lanes 6-{width - 1} (block 0, warp {64 // width}, lanes 0-5)
    %x = warp.reduce add %w, %t : !warp.lanes<all>, i32
  }
  return %t : i32
}

func.func @loop_that_lanes_leave(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %k = %c0 to %t step %c1 : i32 {
    // FAULT: 'warp.sync' waits for absent lane 0 (block 0, warp 0, lanes 1-{width - 1})
    warp.sync %w : !warp.lanes<all>
  }
  return %t : i32
}

func.func @split_under_a_branch(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %p = arith.cmpi ne, %t, %c3 : i32
  scf.if %p {
    // FAULT: 'warp.diverge' waits for absent lane 3
    %yes, %no = warp.diverge %w if %p : !warp.lanes<all>
    %all = warp.merge %yes, %no : !warp.lanes<dyn>, !warp.lanes<dyn>
  }
  return %t : i32
}

func.func @outside_the_handle(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %even, %odd = warp.diverge %w by even : !warp.lanes<all>
  // FAULT: 'warp.broadcast' is run by lanes outside its handle (block 0, warp 0, lanes 1, 3, ..., {width - 1})
  %r = warp.broadcast %even, %t : !warp.lanes<even>, i32
  return %r : i32
}

func.func @selected_handle(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %p = arith.trunci %t : i32 to i1
  %whole = warp.erase %w : !warp.lanes<all> -> !warp.lanes<dyn>
  %alone = warp.group %w by %t : !warp.lanes<all>, i32
  %mixed = arith.select %p, %alone, %whole : !warp.lanes<dyn>
  // FAULT: 'warp.broadcast' is run by lanes that disagree on their group
  %r = warp.broadcast %mixed, %t : !warp.lanes<dyn>, i32
  return %r : i32
}

func.func @source_outside(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %c2 = arith.constant 2 : i32
  %rest, %first = warp.diverge %w by not_lane0 : !warp.lanes<all>
  warp.on %rest : !warp.lanes<not_lane0> {
    // FAULT: 'warp.shuffle' reads lane 0, outside the group (block 0, warp 0, lane 2)
    %x = warp.shuffle xor %rest, %t, %c2 within : !warp.lanes<not_lane0>, i32
  }
  return %t : i32
}

func.func @strangers_merge(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %c2 = arith.constant 2 : i32
  %p = arith.trunci %t : i32 to i1
  %q = arith.cmpi ult, %t, %c2 : i32
  %a, %b = warp.diverge %w if %p : !warp.lanes<all>
  %c, %d = warp.diverge %w if %q : !warp.lanes<all>
  // FAULT: 'warp.merge' joins halves of different splits
  %all = warp.merge %a, %d : !warp.lanes<dyn>, !warp.lanes<dyn>
  return %t : i32
}

func.func @false_assumption(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %x = arith.minui %t, %c1 : i32
  // FAULT: 'warp.assume_uniform' is false: the value differs from that of lane 0 (block 0, warp 0, lanes 1-{width - 1})
  %r = warp.assume_uniform %w, %x : !warp.lanes<all>, i32
  return %r : i32
}

func.func @false_ascription(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %any = warp.erase %w : !warp.lanes<all> -> !warp.lanes<dyn>
  // FAULT: 'warp.ascribe' claims a group of lanes 0-7, but it has lanes 0-{width - 1}
  %tile = warp.ascribe %any : !warp.lanes<dyn> -> !warp.tile<8>
  return %t : i32
}

func.func @barrier_in_some_lanes(%t: i32) -> i32 {
  %c16 = arith.constant 16 : i32
  %p = arith.cmpi ult, %t, %c16 : i32
  scf.if %p {
    // FAULT: 'gpu.barrier' waits for the whole block, but misses lanes 16-{width - 1}
    gpu.barrier
  }
  return %t : i32
}

func.func @block_op_in_some_warps(%w: !warp.lanes<all>, %t: i32) -> i32 {
  %c64 = arith.constant 64 : i32
  %p = arith.cmpi ult, %t, %c64 : i32
  scf.if %p {
    // FAULT: 'warp.block.reduce' waits for the whole block, but warp {64 // width} has ended
    %x = warp.block.reduce add %w, %t : !warp.lanes<all>, i32
  }
  return %t : i32
}

func.func @barrier_in_both_arms(%t: i32) -> i32 {
  %c64 = arith.constant 64 : i32
  %p = arith.cmpi ult, %t, %c64 : i32
  scf.if %p {
    // FAULT: 'gpu.barrier' waits for the whole block, but warp {64 // width} waits elsewhere
    gpu.barrier
  } else {
    gpu.barrier
  }
  return %t : i32
}

func.func @barrier_through_two_calls(%t: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %cm1 = arith.constant -1 : i32
  %isInner = arith.cmpi slt, %t, %c0 : i32
  %p = arith.cmpi ult, %t, %c64 : i32
  %skips = arith.ori %p, %isInner : i1
  scf.if %skips {
    // FAULT: 'gpu.barrier' waits for the whole block, but warp {64 // width} waits elsewhere
    gpu.barrier
  } else {
    %x = func.call @barrier_through_two_calls(%cm1) : (i32) -> i32
  }
  return %t : i32
}
