// RUN: %python %S/Inputs/run_cases.py %s 192 8 32 64

func.func @reduce_in_a_loop(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: 192 * sum(range(192))
  %i0 = arith.constant 0 : index
  %i2 = arith.constant 2 : index
  %i1 = arith.constant 1 : index
  %r = scf.for %round = %i0 to %i2 step %i1 iter_args(%x = %t) -> i32 {
    %sum = warp.block.reduce add %w, %x : !warp.lanes<all>, i32
    scf.yield %sum : i32
  }
  return %r : i32
}

// Thread 131, or 0b10000011, stands on the right of three subtractions.
func.func @tree_over_threads(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: -5
  %c131 = arith.constant 131 : i32
  %c5 = arith.constant 5 : i32
  %c0 = arith.constant 0 : i32
  %is = arith.cmpi eq, %t, %c131 : i32
  %x = arith.select %is, %c5, %c0 : i32
  %r = warp.block.reduce %w, %x : !warp.lanes<all>, i32 {
^bb0(%a: i32, %b: i32):
    %d = arith.subi %a, %b : i32
    warp.yield %d : i32
  }
  return %r : i32
}

func.func @scan(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: 7 + sum(range(t)) - sum(range(192))
  %c7 = arith.constant 7 : i32
  %prefix, %total = warp.block.scan exclusive add %w, %t init %c7 with_total : !warp.lanes<all>, i32
  %r = arith.subi %prefix, %total : i32
  return %r : i32
}

func.func @broadcast(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // EXPECT: 7
  %c7 = arith.constant 7 : i32
  %x = arith.addi %t, %c7 : i32
  %r = warp.block.broadcast %w, %x : !warp.lanes<all>, i32
  return %r : i32
}

func.func @any(%w: !warp.lanes<all>, %t: i32) -> i1 {
  // EXPECT: True
  %c150 = arith.constant 150 : i32
  %p = arith.cmpi eq, %t, %c150 : i32
  %r = warp.block.vote any %w, %p : !warp.lanes<all>
  return %r : i1
}

func.func @all(%w: !warp.lanes<all>, %t: i32) -> i1 {
  // EXPECT: False
  %c150 = arith.constant 150 : i32
  %p = arith.cmpi ne, %t, %c150 : i32
  %r = warp.block.vote all %w, %p : !warp.lanes<all>
  return %r : i1
}
