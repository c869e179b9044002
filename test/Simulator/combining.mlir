// RUN: %python %S/Inputs/run_cases.py %s 128 8 32 64

func.func @sum(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: sum(range(t - lane, t - lane + width))
  %r = warp.reduce add %w, %t : !warp.lanes<all>, i32
  return %r : i32
}

func.func @least_signed_in_vector(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: -(t | 3)
  %c0 = arith.constant 0 : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %minus = arith.subi %c0, %t : i32
  %v = vector.from_elements %t, %minus : vector<2xi32>
  %least = warp.reduce minsi %tile, %v : !warp.tile<4>, vector<2xi32>
  %r = vector.extract %least[1] : i32 from vector<2xi32>
  return %r : i32
}

// (2^24 + 1) + (1 + 1) loses one 1; adding from the left would lose three.
func.func @tree_order(%w: !warp.lanes<all>, %t: i32) -> f32 {
  // EXPECT: 2.0**24 + 2
  %i4 = arith.constant 4 : index
  %tid = gpu.thread_id x
  %values = arith.constant dense<[16777216.0, 1.0, 1.0, 1.0]> : vector<4xf32>
  %at = arith.remui %tid, %i4 : index
  %x = vector.extract %values[%at] : f32 from vector<4xf32>
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %r = warp.reduce add %tile, %x : !warp.tile<4>, f32
  return %r : f32
}

// Subtraction shows the brackets: 1 - (2 - 3) in a tile without its first lane.
func.func @tree_skips_absent_lanes(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: 2 if t % 4 else 0
  %c0 = arith.constant 0 : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %rank = warp.rank %tile : !warp.tile<4>
  %p = arith.cmpi ne, %rank, %c0 : i32
  %g = warp.group %tile by %p : !warp.tile<4>, i1
  %r = warp.reduce %g, %rank : !warp.lanes<dyn>, i32 {
^bb0(%a: i32, %b: i32):
    %d = arith.subi %a, %b : i32
    warp.yield %d : i32
  }
  return %r : i32
}

// The first thread with the largest key.
func.func @several_values(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: max(range(t - lane, t - lane + width), key=lambda u: u % 5)
  %c5 = arith.constant 5 : i32
  %key = arith.remui %t, %c5 : i32
  %max, %r = warp.reduce %w, %key, %t : !warp.lanes<all>, i32, i32 {
^bb0(%a: i32, %aAt: i32, %b: i32, %bAt: i32):
    %later = arith.cmpi sgt, %b, %a : i32
    %best:2 = scf.if %later -> (i32, i32) {
      scf.yield %b, %bAt : i32, i32
    } else {
      scf.yield %a, %aAt : i32, i32
    }
    warp.yield %best#0, %best#1 : i32, i32
  }
  return %r : i32
}

func.func @segments(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: sum(u for u in range(t - lane, t - lane + width) if u // 5 == t // 5)
  %c5 = arith.constant 5 : i32
  %c0 = arith.constant 0 : i32
  %rest = arith.remui %t, %c5 : i32
  %head = arith.cmpi eq, %rest, %c0 : i32
  %r = warp.reduce add %w, %t heads %head : !warp.lanes<all>, i32
  return %r : i32
}

func.func @inclusive_segments(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: min(t % 5, lane) + 1
  %c5 = arith.constant 5 : i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %rest = arith.remui %t, %c5 : i32
  %head = arith.cmpi eq, %rest, %c0 : i32
  %r = warp.scan inclusive add %w, %c1 heads %head : !warp.lanes<all>, i32
  return %r : i32
}

func.func @exclusive_identity(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t - 1 if lane else -2**31
  %r = warp.scan exclusive maxsi %w, %t : !warp.lanes<all>, i32
  return %r : i32
}

// Appending decimal digits does not commute.
func.func @own_init_on_the_left(%w: !warp.lanes<all>, %t: i32) -> i64 {
  // EXPECT: int(str(t) + "012"[: t % 4])
  %l4 = arith.constant 4 : i64
  %l10 = arith.constant 10 : i64
  %l1 = arith.constant 1 : i64
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %own = arith.extui %t : i32 to i64
  %digit = arith.remui %own, %l4 : i64
  %r, %scale = warp.scan exclusive %tile, %digit, %l10 init %own, %l1 : !warp.tile<4>, i64, i64 {
^bb0(%a: i64, %aScale: i64, %b: i64, %bScale: i64):
    %shifted = arith.muli %a, %bScale : i64
    %digits = arith.addi %shifted, %b : i64
    %both = arith.muli %aScale, %bScale : i64
    warp.yield %digits, %both : i64, i64
  }
  return %r : i64
}

func.func @total_lacks_init(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: width
  %c1 = arith.constant 1 : i32
  %c100 = arith.constant 100 : i32
  %prefix, %r = warp.scan exclusive add %w, %c1 init %c100 with_total : !warp.lanes<all>, i32
  return %r : i32
}
