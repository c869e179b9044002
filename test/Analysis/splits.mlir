// The rules `diverge`, `merge` and `linear`.
// RUN: warp-opt %s --split-input-file --verify-diagnostics

func.func @old_names_return(%w: !warp.lanes<all>, %p: i1) {
  %t = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
  %a, %b = warp.diverge %t if %p : !warp.tile<8>
  %t2 = warp.merge %b, %a : !warp.lanes<dyn>, !warp.lanes<dyn>
  warp.sync %t2 : !warp.tile<8>
  warp.sync %t : !warp.tile<8>
  warp.sync %w : !warp.lanes<all>
  return
}

func.func @static_halves_regroup(%w: !warp.lanes<all>) {
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  %el, %eh = warp.diverge %e by low_half : !warp.lanes<even>
  %ol, %oh = warp.diverge %o by low_half : !warp.lanes<odd>
  %low = warp.merge %el, %ol : !warp.lanes<and(even, low_half)>, !warp.lanes<and(odd, low_half)>
  warp.on %low : !warp.lanes<low_half> {
    warp.sync %low : !warp.lanes<low_half>
  }
  %most = warp.merge %low, %oh : !warp.lanes<low_half>, !warp.lanes<and(odd, high_half)>
  %w2 = warp.merge %eh, %most : !warp.lanes<and(even, high_half)>, !warp.lanes<or(odd, low_half)>
  warp.sync %w : !warp.lanes<all>
  return
}

// -----
func.func @parent_after_split(%w: !warp.lanes<all>) {
  %t = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
  // expected-note @below {{it is split here}}
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  // expected-error @below {{uses '!warp.lanes<all>' while it is split, and lanes 1, 3, ..., 31 are apart [diverge]}}
  // expected-note @below {{join the halves with 'warp.merge' first}}
  warp.sync %w : !warp.lanes<all>
  // expected-error @below {{uses '!warp.tile<8>' while it is split}}
  // expected-note @below {{join the halves}}
  warp.sync %t : !warp.tile<8>
  %w2 = warp.merge %e, %o : !warp.lanes<even>, !warp.lanes<odd>
  return
}

// -----
func.func @split_twice(%w: !warp.lanes<all>, %p: i1) {
  // expected-note @below {{it is split here}}
  %a, %b = warp.diverge %w if %p : !warp.lanes<all>
  // expected-error @below {{[diverge]}}
  // expected-note @below {{join the halves}}
  %c, %d = warp.diverge %w if %p : !warp.lanes<all>
  return
}

// -----
func.func @empty_half(%e: !warp.lanes<even>) {
  // expected-error @below {{leaves one half empty: no lane of 'even' is in 'odd' [diverge]}}
  // expected-note @below {{remove the split}}
  %a, %b = warp.diverge %e by odd : !warp.lanes<even>
  return
}

// -----
func.func @merge_with_itself(%w: !warp.lanes<all>) {
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  // expected-error @below {{cannot join '!warp.lanes<even>' and '!warp.lanes<even>': they overlap [merge]}}
  // expected-note @below {{merge the two results}}
  %m = warp.merge %e, %e : !warp.lanes<even>, !warp.lanes<even>
  return
}

// -----
func.func @not_siblings(%w: !warp.lanes<all>, %p: i1, %q: i1) {
  // expected-note @below {{the other is made here}}
  %a, %b = warp.diverge %w if %p : !warp.lanes<all>
  // expected-note @below {{one is made here}}
  %c, %d = warp.diverge %a if %q : !warp.lanes<dyn>
  // expected-error @below {{takes halves that are not from the same split [merge]}}
  // expected-note @below {{merge each 'dyn' half with its sibling}}
  %m = warp.merge %c, %b : !warp.lanes<dyn>, !warp.lanes<dyn>
  return
}

// -----
func.func @merged_twice(%w: !warp.lanes<all>) {
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  // expected-note @below {{that happens here}}
  %w2 = warp.merge %e, %o : !warp.lanes<even>, !warp.lanes<odd>
  // expected-error @below {{which is already merged [merge]}}
  // expected-note @below {{merge each half once}}
  %w3 = warp.merge %e, %o : !warp.lanes<even>, !warp.lanes<odd>
  return
}

// -----
func.func @merged_in_another_block(%w: !warp.lanes<all>, %p: i1 {warp.uniform}) {
  // expected-note @below {{it is made here}}
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  scf.if %p {
    // expected-error @below {{which was not made in this block [merge]}}
    // expected-note @below {{merge the halves in the block that splits them}}
    %w2 = warp.merge %e, %o : !warp.lanes<even>, !warp.lanes<odd>
  }
  return
}

// -----
func.func @never_merged(%w: !warp.lanes<all>) {
  // expected-error @below {{makes halves that are never merged again [linear]}}
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  // expected-note @below {{join them with 'warp.merge' before the block ends here}}
  return
}

// -----
func.func @yielded(%w: !warp.lanes<all>) {
  %h = warp.on %w : !warp.lanes<all> -> !warp.lanes<all> {
    // expected-error @below {{cannot pass on a handle as a value [linear]}}
    // expected-note @below {{use the handle by its own name}}
    warp.yield %w : !warp.lanes<all>
  }
  return
}

// -----
func.func @as_data(%w: !warp.lanes<all>, %p: i1, %n: index) {
  // expected-error @below {{'arith.select' treats a handle as data}}
  // expected-note @below {{use the handle by its own name}}
  %selected = arith.select %p, %w, %w : !warp.lanes<all>
  // expected-error @below {{'scf.for' treats a handle as data}}
  // expected-note @below {{use the handle by its own name}}
  %carried = scf.for %i = %n to %n step %n iter_args(%h = %w) -> !warp.lanes<all> {
    scf.yield %h : !warp.lanes<all>
  }
  // expected-error @below {{'ub.poison' treats a handle as data}}
  // expected-note @below {{use the handle by its own name}}
  %forged = ub.poison : !warp.lanes<all>
  return
}

// -----
// expected-error @below {{returns a handle [linear]}}
// expected-note @below {{a function only borrows its handle}}
func.func private @returned() -> !warp.lanes<all>
