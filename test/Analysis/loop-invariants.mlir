// RUN: warp-opt %s --split-input-file --verify-diagnostics

// Every trip computes the same %flag, so the trip count does not matter.
func.func @invariant(%w: !warp.lanes<all>, %n: i32 {warp.uniform}, %trips: i32) {
  %c1 = arith.constant 1 : i32
  cf.br ^loop(%c1 : i32)
^loop(%i: i32):
  %twice = arith.addi %n, %n : i32
  %flag = arith.cmpi ugt, %twice, %c1 : i32
  %next = arith.addi %i, %c1 : i32
  %again = arith.cmpi ult, %next, %trips : i32
  cf.cond_br %again, ^loop(%next : i32), ^after
^after:
  scf.if %flag {
    warp.sync %w : !warp.lanes<all>
  }
  return
}

// -----

// expected-note @below {{per-lane value}}
func.func @from_the_last_trip(%w: !warp.lanes<all>, %n: i32 {warp.uniform}, %trips: i32) {
  %c1 = arith.constant 1 : i32
  cf.br ^loop(%c1 : i32)
^loop(%i: i32):
  %sum = arith.addi %n, %i : i32
  %flag = arith.cmpi ugt, %sum, %c1 : i32
  %next = arith.addi %i, %c1 : i32
  %again = arith.cmpi ult, %next, %trips : i32
  cf.cond_br %again, ^loop(%next : i32), ^after
^after:
  // expected-note @below {{they leave at this branch}}
  scf.if %flag {
    // expected-error @below {{[uniform]}}
    // expected-note @below {{split the lanes}}
    warp.sync %w : !warp.lanes<all>
  }
  return
}
