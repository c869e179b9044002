// Handles that cross `cf` blocks.
// RUN: warp-opt %s --split-input-file --verify-diagnostics

// Views and merged handles are only other names, so they outlive their loop.
func.func @names_from_a_loop(%w: !warp.lanes<all>, %again: i1 {warp.uniform}, %p: i1) {
  cf.br ^loop
^loop:
  %yes, %no = warp.diverge %w if %p : !warp.lanes<all>
  %merged = warp.merge %yes, %no : !warp.lanes<dyn>, !warp.lanes<dyn>
  %tile = warp.tile %merged : !warp.lanes<all> -> !warp.tile<8>
  %erased = warp.erase %tile : !warp.tile<8> -> !warp.lanes<dyn>
  cf.cond_br %again, ^loop, ^after
^after:
  warp.sync %merged : !warp.lanes<all>
  warp.sync %tile : !warp.tile<8>
  warp.sync %erased : !warp.lanes<dyn>
  return
}

// -----
func.func @view_of_a_split_parent(%w: !warp.lanes<all>, %again: i1 {warp.uniform}) {
  cf.br ^loop
^loop:
  // expected-error @below {{'warp.tile' uses '!warp.lanes<all>' while it is split}}
  // expected-note @below {{join the halves}}
  %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
  cf.cond_br %again, ^loop, ^after
^after:
  // expected-note @below {{it is split here}}
  %even, %odd = warp.diverge %w by even : !warp.lanes<all>
  // expected-error @below {{'warp.sync' uses '!warp.tile<8>' while it is split}}
  // expected-note @below {{join the halves}}
  warp.sync %tile : !warp.tile<8>
  %merged = warp.merge %even, %odd : !warp.lanes<even>, !warp.lanes<odd>
  return
}

// -----
func.func @groups_from_a_loop(%w: !warp.lanes<all>, %again: i1 {warp.uniform}, %label: i32) {
  cf.br ^loop
^loop:
  // expected-error @below {{makes a handle inside a 'cf' loop or branch, and it is used outside [linear]}}
  // expected-note @below {{make it before the loop or branch, or again after it}}
  %groups = warp.group %w by %label : !warp.lanes<all>, i32
  cf.cond_br %again, ^loop, ^after
^after:
  warp.sync %groups : !warp.lanes<dyn>
  return
}
