// RUN: %python %S/Inputs/run_cases.py %s 128 8 32 64

func.func @all(%w: !warp.lanes<all>, %t: i32) -> i1 {
  // EXPECT: t // width != 70 // width
  %c70 = arith.constant 70 : i32
  %p = arith.cmpi ne, %t, %c70 : i32
  %r = warp.vote all %w, %p : !warp.lanes<all>
  return %r : i1
}

func.func @any_tile(%w: !warp.lanes<all>, %t: i32) -> i1 {
  // EXPECT: t // 4 == 17
  %c70 = arith.constant 70 : i32
  %p = arith.cmpi eq, %t, %c70 : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %r = warp.vote any %tile, %p : !warp.tile<4>
  return %r : i1
}

func.func @ballot_count(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: width // 2
  %p = arith.trunci %t : i32 to i1
  %m = warp.ballot %w, %p : !warp.lanes<all>
  %r = warp.mask.count %m
  return %r : i32
}

func.func @ballot_counts_from_the_tile(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: 2 if t // 4 == 17 else -1
  %c70 = arith.constant 70 : i32
  %p = arith.cmpi eq, %t, %c70 : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %m = warp.ballot %tile, %p : !warp.tile<4>
  %r = warp.mask.first %m
  return %r : i32
}

func.func @match_count_below(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: lane // 3
  %c3 = arith.constant 3 : i32
  %label = arith.remui %t, %c3 : i32
  %m = warp.match %w, %label : !warp.lanes<all>, i32
  %lane = warp.rank %w : !warp.lanes<all>
  %r = warp.mask.count_below %m, %lane
  return %r : i32
}

func.func @positions_past_the_warp(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: min(t, width) + (1000 if t < width else 0)
  %c0 = arith.constant 0 : i32
  %c1000 = arith.constant 1000 : i32
  %m = warp.match %w, %c0 : !warp.lanes<all>, i32
  %below = warp.mask.count_below %m, %t
  %has = warp.mask.test %m, %t
  %extra = arith.select %has, %c1000, %c0 : i32
  %r = arith.addi %below, %extra : i32
  return %r : i32
}

// On a tile, %a is {1, 3} and %b is {1, 2, 3}; the digits count four masks.
func.func @mask_algebra(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: 2310
  %c0 = arith.constant 0 : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %rank = warp.rank %tile : !warp.tile<4>
  %p = arith.trunci %t : i32 to i1
  %q = arith.cmpi ne, %rank, %c0 : i32
  %a = warp.ballot %tile, %p : !warp.tile<4>
  %b = warp.ballot %tile, %q : !warp.tile<4>
  %and = warp.mask.and %a, %b
  %or = warp.mask.or %a, %b
  %xor = warp.mask.xor %a, %b
  %only = warp.mask.and_not %a, %b
  %n0 = warp.mask.count %and
  %n1 = warp.mask.count %or
  %n2 = warp.mask.count %xor
  %n3 = warp.mask.count %only
  %digits = vector.from_elements %n0, %n1, %n2, %n3 : vector<4xi32>
  %places = arith.constant dense<[1000, 100, 10, 1]> : vector<4xi32>
  %terms = arith.muli %digits, %places : vector<4xi32>
  %r = vector.reduction <add>, %terms : vector<4xi32> into i32
  return %r : i32
}

func.func @elect_groups(%w: !warp.lanes<all>, %t: i32) -> i1 {
  // EXPECT: lane < 3
  %c3 = arith.constant 3 : i32
  %label = arith.remui %t, %c3 : i32
  %g = warp.group %w by %label : !warp.lanes<all>, i32
  warp.sync %g : !warp.lanes<dyn>
  %r = warp.elect %g : !warp.lanes<dyn>
  return %r : i1
}

func.func @mask_bits(%w: !warp.lanes<all>, %t: i32) -> i64 {
  // EXPECT: 2**width // 3 * 2 - (2**64 if width == 64 else 0)
  %p = arith.trunci %t : i32 to i1
  %m = warp.ballot %w, %p : !warp.lanes<all>
  %r = warp.mask.bits %m
  return %r : i64
}
