// Malformed types and ops. The rules have their own tests in test/Analysis.
// RUN: warp-opt %s --split-input-file --verify-diagnostics=only-expected

// expected-error @below {{the lane set is empty}}
func.func private @f(!warp.lanes<and(even, odd)>)

// -----
// expected-error @below {{a mask needs a width}}
func.func private @f(!warp.lanes<0xFF>)

// -----
// expected-error @below {{the mask does not fit 32 lanes}}
func.func private @f(!warp.lanes<and(0x100000001, even), 32>)

// -----
// expected-error @below {{a mask is an unsigned 64-bit number}}
func.func private @f(!warp.lanes<-1, 64>)

// -----
// expected-error @below {{a warp has 32 or 64 lanes, not 16}}
func.func private @f(!warp.lanes<all, 16>)

// -----
// expected-error @below {{expected a lane set: all, even}}
func.func private @f(!warp.lanes<evens>)

// -----
// expected-error @below {{'not' takes one set}}
func.func private @f(!warp.lanes<not(even, odd)>)

// -----
// expected-error @below {{a tile has 1, 2, 4, 8, 16 or 32 lanes, not 12}}
func.func private @f(!warp.tile<12>)

// -----
// expected-error @below {{a tile has 1, 2, 4, 8, 16 or 32 lanes, not 64}}
func.func private @f(!warp.tile<64>)

// -----
// expected-error @below {{means uniform over the function's handle, but it takes none}}
func.func private @f(i32 {warp.uniform})

// -----
// expected-error @below {{takes no value or "block"}}
func.func private @f(i32 {warp.uniform = "grid"})

// -----
// expected-error @below {{unknown attribute "warp.unifrom"}}
func.func private @f(i32 {warp.unifrom})

// -----
func.func @f(%w: !warp.lanes<all>, %v: i32) {
  // expected-error @below {{expected one of: xor, up, down, idx, rotate}}
  %r = warp.shuffle bfly %w, %v, %v : !warp.lanes<all>, i32
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: i32) {
  // expected-error @below {{takes 'within' or 'or', not both}}
  %r = warp.shuffle xor %w, %v, %v within or %v : !warp.lanes<all>, i32
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: memref<i32>) {
  // expected-error @below {{must be signless integer of up to 128 bits}}
  %r = warp.broadcast %w, %v : !warp.lanes<all>, memref<i32>
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: !llvm.array<4294967295 x array<4294967295 x i64>>) {
  // expected-error @below {{of up to 4096 bytes}}
  %r = warp.broadcast %w, %v : !warp.lanes<all>, !llvm.array<4294967295 x array<4294967295 x i64>>
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: f32) {
  // expected-error @below {{cannot combine 'f32' with 'maxsi'}}
  %r = warp.reduce maxsi %w, %v : !warp.lanes<all>, f32
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: f8E5M2) {
  // expected-error @below {{cannot combine 'f8E5M2' with 'add'}}
  %r = warp.reduce add %w, %v : !warp.lanes<all>, f8E5M2
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: i32) {
  // expected-error @below {{takes either a kind or a combiner region}}
  %r = warp.reduce %w, %v : !warp.lanes<all>, i32
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: i32) {
  // expected-error @below {{needs a combiner region for several values}}
  %r:2 = warp.reduce add %w, %v, %v : !warp.lanes<all>, i32, i32
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: i32) {
  // expected-error @below {{needs a combiner with the arguments ('i32', 'i32')}}
  %r = warp.reduce %w, %v : !warp.lanes<all>, i32 {
  ^bb0(%a: i32):
    warp.yield %a : i32
  }
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: index) {
  %r = warp.reduce %w, %v : !warp.lanes<all>, index {
  ^bb0(%a: index, %b: index):
    // expected-error @below {{'gpu.lane_id' cannot stand in a combiner, which any lane may run [executing]}}
    %lane = gpu.lane_id
    warp.yield %lane : index
  }
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: i32) {
  // expected-error @below {{needs 'init' values to be exclusive with a region}}
  %r = warp.scan exclusive %w, %v : !warp.lanes<all>, i32 {
  ^bb0(%a: i32, %b: i32):
    warp.yield %a : i32
  }
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: i32) {
  // expected-error @below {{takes 'init' only when it is exclusive}}
  %r = warp.scan inclusive add %w, %v init %v : !warp.lanes<all>, i32
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: i32) {
  // expected-error @below {{cannot order keys of type 'i32' by 'olt'}}
  %r = warp.sort olt %w, %v : !warp.lanes<all>, i32
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: i32) {
  // expected-error @below {{has the results ('f32'), but its region yields ('i32')}}
  %r = warp.on %w : !warp.lanes<all> -> f32 {
    warp.yield %v : i32
  }
  return
}

// -----
func.func @f(%w: !warp.lanes<all>, %v: i32) {
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  // expected-error @below {{each side needs one value per result type, but this one has 0 for 1}}
  %m, %r = warp.merge %e(%v), %o : !warp.lanes<even>, !warp.lanes<odd> -> i32
}

// -----
func.func @f(%w: !warp.lanes<all>) {
  // expected-error @below {{views a 'dyn' handle as a static set or a tile}}
  %e = warp.ascribe %w : !warp.lanes<all> -> !warp.lanes<even>
  return
}

// -----
// The search for the split of a merge ends even when the IR has a cycle.
func.func @f(%d: !warp.lanes<dyn>) {
  // expected-error @below {{are not halves of one handle [merge]}}
  %a = "warp.merge"(%a, %d) : (!warp.lanes<dyn>, !warp.lanes<dyn>) -> !warp.lanes<dyn>
  return
}
