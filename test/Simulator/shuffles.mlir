// RUN: %python %S/Inputs/run_cases.py %s 128 8 32 64

func.func @xor(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t ^ 5
  %c5 = arith.constant 5 : i32
  %r = warp.shuffle xor %w, %t, %c5 : !warp.lanes<all>, i32
  return %r : i32
}

func.func @xor_wraps(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t ^ (t % width)
  %r = warp.shuffle xor %w, %t, %t : !warp.lanes<all>, i32
  return %r : i32
}

func.func @up(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t - 3 if lane >= 3 else t
  %c3 = arith.constant 3 : i32
  %r = warp.shuffle up %w, %t, %c3 : !warp.lanes<all>, i32
  return %r : i32
}

func.func @down_or(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t + 3 if lane + 3 < width else -1
  %c3 = arith.constant 3 : i32
  %cm1 = arith.constant -1 : i32
  %r = warp.shuffle down %w, %t, %c3 or %cm1 : !warp.lanes<all>, i32
  return %r : i32
}

func.func @offset_is_unsigned(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t
  %cm1 = arith.constant -1 : i32
  %n = arith.subi %cm1, %t : i32
  %r = warp.shuffle down %w, %t, %n : !warp.lanes<all>, i32
  return %r : i32
}

func.func @index(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t - lane + 3 * t % width
  %c3 = arith.constant 3 : i32
  %n = arith.muli %t, %c3 : i32
  %r = warp.shuffle idx %w, %t, %n : !warp.lanes<all>, i32
  return %r : i32
}

func.func @rotate_tile(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t - t % 4 + (t + 3) % 4
  %c3 = arith.constant 3 : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %r = warp.shuffle rotate %tile, %t, %c3 : !warp.tile<4>, i32
  return %r : i32
}

// Lane 2k reads lane 2k + 2, then finds lane 2k + 1 absent.
func.func @subset(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t if t % 2 else (t ^ 2) + 1000
  %c2 = arith.constant 2 : i32
  %c1 = arith.constant 1 : i32
  %c1000 = arith.constant 1000 : i32
  %even, %odd = warp.diverge %w by even : !warp.lanes<all>
  %x = warp.on %even : !warp.lanes<even> -> i32 {
    %a = warp.shuffle xor %even, %t, %c2 within : !warp.lanes<even>, i32
    %b = warp.shuffle xor %even, %t, %c1 or %c1000 : !warp.lanes<even>, i32
    %sum = arith.addi %a, %b : i32
    warp.yield %sum : i32
  }
  %all, %r = warp.merge %even(%x), %odd(%t) : !warp.lanes<even>, !warp.lanes<odd> -> i32
  return %r : i32
}

// The field that is left undefined does not spoil the other.
func.func @wide_struct(%w: !warp.lanes<all>, %t: i32) -> i128 {
  // EXPECT: (t ^ 1) * (2**100 + 1)
  %c1 = arith.constant 1 : i32
  %factor = arith.constant 0x10000000000000000000000001 : i128
  %wide = arith.extui %t : i32 to i128
  %x = arith.muli %wide, %factor : i128
  %none = llvm.mlir.poison : !llvm.struct<(f16, array<2 x i128>)>
  %s = llvm.insertvalue %x, %none[1, 1] : !llvm.struct<(f16, array<2 x i128>)>
  %moved = warp.shuffle xor %w, %s, %c1 : !warp.lanes<all>, !llvm.struct<(f16, array<2 x i128>)>
  %r = llvm.extractvalue %moved[1, 1] : !llvm.struct<(f16, array<2 x i128>)>
  return %r : i128
}

func.func @broadcast_groups(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t - lane + min(l for l in range(width) if (t - lane + l) % 3 == t % 3)
  %c3 = arith.constant 3 : i32
  %label = arith.remui %t, %c3 : i32
  %g = warp.group %w by %label : !warp.lanes<all>, i32
  %r = warp.broadcast %g, %t : !warp.lanes<dyn>, i32
  return %r : i32
}

func.func @sort_is_stable(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: sorted(range(t - lane, t - lane + width), key=lambda u: -(u % 5))[lane]
  %c5 = arith.constant 5 : i32
  %key = arith.remui %t, %c5 : i32
  %sorted, %r = warp.sort sgt %w, %key, %t : !warp.lanes<all>, i32, i32
  return %r : i32
}

func.func @sort_signed(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t % 4 - 2
  %c1 = arith.constant 1 : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %rank = warp.rank %tile : !warp.tile<4>
  %key = arith.subi %c1, %rank : i32
  %r = warp.sort slt %tile, %key : !warp.tile<4>, i32
  return %r : i32
}

func.func @sort_unsigned(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: [0, 1, -2, -1][t % 4]
  %c1 = arith.constant 1 : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %rank = warp.rank %tile : !warp.tile<4>
  %key = arith.subi %c1, %rank : i32
  %r = warp.sort ult %tile, %key : !warp.tile<4>, i32
  return %r : i32
}

// The zeros tie and keep their order; NaN comes last.
func.func @sort_floats(%w: !warp.lanes<all>, %t: i32) -> f32 {
  // EXPECT: [1.0, -0.0, 0.0, nan][t % 4]
  %i4 = arith.constant 4 : index
  %tid = gpu.thread_id x
  %keys = arith.constant dense<[0x7FC00000, -0.0, 0.0, 1.0]> : vector<4xf32>
  %at = arith.remui %tid, %i4 : index
  %key = vector.extract %keys[%at] : f32 from vector<4xf32>
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %r = warp.sort ogt %tile, %key : !warp.tile<4>, f32
  return %r : f32
}

func.func @true_assumption(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: t // 4
  %c4 = arith.constant 4 : i32
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %x = arith.divui %t, %c4 : i32
  %r = warp.assume_uniform %tile, %x : !warp.tile<4>, i32
  return %r : i32
}
