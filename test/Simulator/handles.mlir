// RUN: %python %S/Inputs/run_cases.py %s 128 8 32 64

func.func @static_rank_in_any_lane(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: lane // 2
  %even, %odd = warp.diverge %w by even : !warp.lanes<all>
  %r = warp.rank %odd : !warp.lanes<odd>
  %all = warp.merge %even, %odd : !warp.lanes<even>, !warp.lanes<odd>
  return %r : i32
}

// Each lane counts its quarter: the odd lanes split again, the even ones do not.
func.func @nested_dynamic_splits(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: width // 4 if t % 2 else width // 2
  %c1 = arith.constant 1 : i32
  %p = arith.trunci %t : i32 to i1
  %half = arith.shrui %t, %c1 : i32
  %q = arith.trunci %half : i32 to i1
  %yes, %no = warp.diverge %w if %p : !warp.lanes<all>
  %a, %b = warp.diverge %yes if %q : !warp.lanes<dyn>
  %sizeA = warp.size %a : !warp.lanes<dyn>
  %sizeB = warp.size %b : !warp.lanes<dyn>
  %yes2, %inner = warp.merge %a(%sizeA), %b(%sizeB) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
  %sizeNo = warp.size %no : !warp.lanes<dyn>
  %all, %r = warp.merge %no(%sizeNo), %yes2(%inner) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
  return %r : i32
}

func.func @merge_restores_groups(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: 4
  %c1 = arith.constant 1 : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %any = warp.erase %tile : !warp.tile<4> -> !warp.lanes<dyn>
  %p = arith.trunci %t : i32 to i1
  %yes, %no = warp.diverge %any if %p : !warp.lanes<dyn>
  %whole = warp.merge %yes, %no : !warp.lanes<dyn>, !warp.lanes<dyn>
  %again = warp.ascribe %whole : !warp.lanes<dyn> -> !warp.tile<4>
  %r = warp.reduce add %again, %c1 : !warp.tile<4>, i32
  return %r : i32
}

func.func @static_halves_regroup(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: width // 2 if lane < width // 2 else -1
  %c1 = arith.constant 1 : i32
  %cm1 = arith.constant -1 : i32
  %even, %odd = warp.diverge %w by even : !warp.lanes<all>
  %el, %eh = warp.diverge %even by low_half : !warp.lanes<even>
  %ol, %oh = warp.diverge %odd by low_half : !warp.lanes<odd>
  %low = warp.merge %el, %ol : !warp.lanes<and(even, low_half)>, !warp.lanes<and(odd, low_half)>
  %high = warp.merge %eh, %oh : !warp.lanes<and(even, high_half)>, !warp.lanes<and(odd, high_half)>
  %n = warp.on %low : !warp.lanes<low_half> -> i32 {
    %count = warp.reduce add %low, %c1 : !warp.lanes<low_half>, i32
    warp.yield %count : i32
  }
  %all, %r = warp.merge %low(%n), %high(%cm1) : !warp.lanes<low_half>, !warp.lanes<high_half> -> i32
  return %r : i32
}

func.func @split_tiles_by_mask(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t // 2 % 2 if t % 2 else -1
  %cm1 = arith.constant -1 : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %p = arith.trunci %t : i32 to i1
  %m = warp.ballot %tile, %p : !warp.tile<4>
  %in, %out = warp.diverge %tile by %m : !warp.tile<4>
  %rank = warp.rank %in : !warp.lanes<dyn>
  %whole, %r = warp.merge %in(%rank), %out(%cm1) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
  return %r : i32
}

func.func @tiles_under_a_branch(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: 4 if lane < 4 else 0
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %i4 = arith.constant 4 : index
  %lane = gpu.lane_id
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %p = arith.cmpi ult, %lane, %i4 : index
  %r = scf.if %p -> i32 {
    %n = warp.reduce add %tile, %c1 : !warp.tile<4>, i32
    scf.yield %n : i32
  } else {
    scf.yield %c0 : i32
  }
  return %r : i32
}
