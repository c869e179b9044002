// The rules `executing` and `defined`.
// RUN: warp-opt %s --split-input-file --verify-diagnostics

func.func @accepted(%w: !warp.lanes<all>, %q: i1, %v: i32) -> i32 {
  %low, %high = warp.diverge %w by low_half : !warp.lanes<all>
  %t = warp.tile %low : !warp.lanes<low_half> -> !warp.tile<4>
  %p, %x = warp.on %low : !warp.lanes<low_half> -> i1, i32 {
    %any = warp.vote any %t, %q : !warp.tile<4>
    warp.yield %any, %v : i1, i32
  }
  // A value of a half may split that half, and be used in its parts.
  %a, %b = warp.diverge %low if %p : !warp.lanes<low_half>
  %y = warp.on %a : !warp.lanes<dyn> -> i32 {
    %s = warp.reduce add %a, %x : !warp.lanes<dyn>, i32
    warp.yield %s : i32
  }
  %low2, %z = warp.merge %a(%y), %b(%x) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
  %w2, %r = warp.merge %low(%z), %high(%v) : !warp.lanes<low_half>, !warp.lanes<high_half> -> i32
  return %r : i32
}

// -----
func.func private @helper(!warp.lanes<all>)
func.func @parent_inside_half(%w: !warp.lanes<all>, %v: i32) {
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  // expected-note @below {{only '!warp.lanes<even>' runs this region}}
  warp.on %e : !warp.lanes<even> {
    // expected-error @below {{'warp.shuffle' waits for lanes 1, 3, ..., 31, which do not run it [executing]}}
    // expected-note @below {{use the handle of this 'warp.on'}}
    %r = warp.shuffle xor %w, %v, %v : !warp.lanes<all>, i32
    // expected-error @below {{'func.call' waits for lanes 1, 3, ..., 31}}
    // expected-note @below {{use the handle of this 'warp.on'}}
    func.call @helper(%w) : (!warp.lanes<all>) -> ()
  }
  %w2 = warp.merge %e, %o : !warp.lanes<even>, !warp.lanes<odd>
  return
}

// -----
// expected-note @below {{this value split the lanes}}
func.func @sibling_of_the_same_type(%w: !warp.lanes<all>, %p: i1) {
  %yes, %no = warp.diverge %w if %p : !warp.lanes<all>
  // expected-note @below {{runs this region}}
  warp.on %yes : !warp.lanes<dyn> {
    // expected-error @below {{waits for the lanes on the other side of a split, which do not run it [executing]}}
    // expected-note @below {{use the handle of this 'warp.on'}}
    warp.sync %no : !warp.lanes<dyn>
  }
  %w2 = warp.merge %yes, %no : !warp.lanes<dyn>, !warp.lanes<dyn>
  return
}

// -----
func.func @half_outside_on(%w: !warp.lanes<all>) {
  // expected-note @below {{this half is made here}}
  %first, %rest = warp.diverge %w by lane0 : !warp.lanes<all>
  // expected-error @below {{is also run by lane 0, which}}
  // expected-note @below {{put the op inside a 'warp.on'}}
  warp.sync %rest : !warp.lanes<not_lane0>
  %w2 = warp.merge %first, %rest : !warp.lanes<lane0>, !warp.lanes<not_lane0>
  return
}

// -----
func.func @half_after_merge(%w: !warp.lanes<all>, %p: i1) {
  %yes, %no = warp.diverge %w if %p : !warp.lanes<all>
  // expected-note @below {{it is merged here}}
  %w2 = warp.merge %yes, %no : !warp.lanes<dyn>, !warp.lanes<dyn>
  // expected-error @below {{after it has been merged [executing]}}
  // expected-note @below {{move this before the merge}}
  warp.on %yes : !warp.lanes<dyn> {
  }
  return
}

// -----
// expected-error @below {{a function borrows at most one [executing]}}
// expected-note @below {{pass the executing handle}}
func.func private @two(!warp.lanes<even>, !warp.lanes<odd>)

// -----
func.func @block_op_on_any_group(%d: !warp.lanes<dyn>, %v: i32) {
  // expected-error @below {{needs the handle of the whole warp, not '!warp.lanes<dyn>' [executing]}}
  // expected-note @below {{pass 'all'}}
  %r = warp.block.reduce add %d, %v : !warp.lanes<dyn>, i32
  return
}

// -----
func.func @erase_cannot_add_knowledge(%d: !warp.lanes<dyn>) {
  // expected-error @below {{the result must be 'dyn' or an equal portable set [executing]}}
  // expected-note @below {{'warp.ascribe' checks such a claim at run time}}
  %w = warp.erase %d : !warp.lanes<dyn> -> !warp.lanes<all>
  return
}

// -----
func.func @result_outside_its_lanes(%w: !warp.lanes<all>, %v: i32) -> i32 {
  %low, %high = warp.diverge %w by low_half : !warp.lanes<all>
  // expected-note @below {{only '!warp.lanes<low_half>' computes it}}
  %x = warp.on %low : !warp.lanes<low_half> -> i32 {
    warp.yield %v : i32
  }
  %w2 = warp.merge %low, %high : !warp.lanes<low_half>, !warp.lanes<high_half>
  // expected-error @below {{uses a value that does not exist in lanes 16-31 [defined]}}
  // expected-note @below {{give the other lanes a value with 'warp.merge'}}
  return %x : i32
}

// -----
func.func @wrong_side_of_merge(%w: !warp.lanes<all>, %p: i1, %v: i32) {
  %yes, %no = warp.diverge %w if %p : !warp.lanes<all>
  // expected-note @below {{computes it}}
  %size = warp.size %yes : !warp.lanes<dyn>
  // expected-error @below {{[defined]}}
  // expected-note @below {{give the other lanes a value}}
  %w2, %r = warp.merge %yes(%v), %no(%size) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
  return
}

// -----
func.func @merge_that_leaves_lanes_out(%w: !warp.lanes<all>, %p: i1, %v: i32) {
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  %a, %b = warp.diverge %e if %p : !warp.lanes<even>
  // expected-note @below {{only '!warp.lanes<even>' computes it}}
  %e2, %x = warp.merge %a(%v), %b(%v) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
  // expected-error @below {{does not exist in lanes 1, 3, ..., 31 [defined]}}
  // expected-note @below {{give the other lanes a value}}
  %y = arith.addi %x, %x : i32
  %w2 = warp.merge %e2, %o : !warp.lanes<even>, !warp.lanes<odd>
  return
}
