// The rules `source` and `width`, and the warning `untyped`.
// RUN: warp-opt %s --split-input-file --verify-diagnostics

func.func @accepted(%e: !warp.lanes<even>, %v: i32, %n: i32) {
  %c2 = arith.constant 2 : i32
  %twice = arith.muli %n, %c2 : i32
  %0 = warp.shuffle xor %e, %v, %c2 within : !warp.lanes<even>, i32
  %1 = warp.shuffle down %e, %v, %twice within : !warp.lanes<even>, i32
  %2 = warp.shuffle idx %e, %v, %n or %v : !warp.lanes<even>, i32
  return
}

// -----
func.func @shuffle_on_even(%w: !warp.lanes<all>, %v: i32) {
  // expected-note @below {{the other lanes leave at this split}}
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  warp.on %e : !warp.lanes<even> {
    // expected-error @below {{may read lanes 1, 3, ..., 31, which '!warp.lanes<even>' lacks [source]}}
    // expected-note @below {{add 'or %fallback'}}
    %r = warp.shuffle xor %e, %v, %v : !warp.lanes<even>, i32
  }
  %w2 = warp.merge %e, %o : !warp.lanes<even>, !warp.lanes<odd>
  return
}

// -----
func.func @within_only_at_32(%h: !warp.lanes<high_half>, %v: i32) {
  %c20 = arith.constant 20 : i32
  // expected-error @below {{says 'within', but may read lane 20 of a 64-lane warp from outside the group [source]}}
  // expected-note @below {{write 'or %fallback' instead}}
  %r = warp.shuffle idx %h, %v, %c20 within : !warp.lanes<high_half>, i32
  return
}

// -----
func.func @within_on_dyn(%d: !warp.lanes<dyn>, %v: i32) {
  %c1 = arith.constant 1 : i32
  // expected-error @below {{may read lanes 0-31 from outside the group [source]}}
  // expected-note @below {{write 'or %fallback' instead}}
  %r = warp.shuffle xor %d, %v, %c1 within : !warp.lanes<dyn>, i32
  return
}

// -----
func.func @sort_on_dyn(%d: !warp.lanes<dyn>, %v: i32) {
  // expected-error @below {{reads every position, but '!warp.lanes<dyn>' may lack some [source]}}
  // expected-note @below {{sort on 'all' or a tile}}
  %r = warp.sort slt %d, %v : !warp.lanes<dyn>, i32
  return
}

// -----
func.func @broken_tiles(%h: !warp.lanes<low_half>) {
  // expected-error @below {{needs whole tiles of 32, but '!warp.lanes<low_half>' lacks lanes 16-31 of a 32-lane warp [source]}}
  // expected-note @below {{use smaller tiles}}
  %t = warp.tile %h : !warp.lanes<low_half> -> !warp.tile<32>
  return
}

// -----
func.func @warnings(%w: !warp.lanes<all>, %v: i32) {
  %c31 = arith.constant 31 : i32
  %c32 = arith.constant 32 : i32
  %t = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
  %0 = warp.shuffle xor %w, %v, %c31 : !warp.lanes<all>, i32
  // expected-warning @below {{has the offset 32 on 32 positions, so it wraps around [source]}}
  %1 = warp.shuffle xor %w, %v, %c32 : !warp.lanes<all>, i32
  // expected-warning @below {{has the offset 31 on 8 positions, so no lane reads another [source]}}
  %2 = warp.shuffle up %t, %v, %c31 : !warp.tile<8>, i32
  // expected-warning @below {{'gpu.shuffle' takes no handle, so nothing checks that its lanes come [untyped]}}
  %3, %valid = gpu.shuffle xor %v, %c31, %c32 : i32
  return
}

// -----
// expected-note @below {{the widths are claimed here}}
func.func @pinned_in_portable(%w: !warp.lanes<all>) {
  // expected-error @below {{makes '!warp.lanes<dyn, 32>' in code for both 32 and 64 lanes [width]}}
  // expected-note @below {{use named sets without a width}}
  %d = warp.erase %w : !warp.lanes<all> -> !warp.lanes<dyn, 32>
  return
}

// -----
func.func @mask_on_portable(%w: !warp.lanes<all>) {
  // expected-error @below {{by a mask needs a handle that is pinned to one width [width]}}
  // expected-note @below {{use a named set}}
  %a, %b = warp.diverge %w by 0xFF : !warp.lanes<all>
  return
}

// -----
// expected-note @below {{the widths are claimed here}}
func.func @mask_on_tile(%w: !warp.lanes<all, 32>) {
  %t = warp.tile %w : !warp.lanes<all, 32> -> !warp.tile<8>
  %a, %b = warp.diverge %t by 0x0F0F0F0F : !warp.tile<8>
  %t2 = warp.merge %a, %b : !warp.lanes<dyn>, !warp.lanes<dyn>
  // expected-error @below {{splits by the mask 0x100000000 in code for 32 lanes [width]}}
  // expected-note @below {{use named sets}}
  %c, %d = warp.diverge %t by 0x100000000 : !warp.tile<8>
  %t3 = warp.merge %c, %d : !warp.lanes<dyn>, !warp.lanes<dyn>
  return
}

// -----
// Only the threads that come to a shuffle count. Canonicalisation replaces a
// condition with `true` in its branch, even if no thread takes that.
gpu.module @m {
  gpu.func @within_for_those_who_come(%v: i32) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %tid = gpu.thread_id x
    %never = arith.cmpi uge, %tid, %c128 : index
    %early = arith.cmpi ult, %tid, %c64 : index
    %offset = arith.select %early, %c2, %c1 : i32
    // expected-note @below {{the other lanes leave at this split}}
    %e, %o = warp.diverge %w by even : !warp.lanes<all>
    warp.on %e : !warp.lanes<even> {
      scf.if %never {
        %0 = warp.shuffle xor %e, %v, %c1 within : !warp.lanes<even>, i32
        %1 = warp.shuffle xor %e, %v, %v within : !warp.lanes<even>, i32
      }
      scf.if %early {
        %0 = warp.shuffle xor %e, %v, %offset within : !warp.lanes<even>, i32
      } else {
        // expected-error @below {{may read lanes 1, 3, ..., 31 from outside the group [source]}}
        // expected-note @below {{write 'or %fallback' instead}}
        %0 = warp.shuffle xor %e, %v, %offset within : !warp.lanes<even>, i32
      }
    }
    %w2 = warp.merge %e, %o : !warp.lanes<even>, !warp.lanes<odd>
    gpu.return
  }
}

// -----
func.func @other_ways_to_lose_lanes(%w: !warp.lanes<all>, %p: i1, %v: i32) {
  scf.if %p {
    // expected-warning @below {{ends its lanes, and nothing checks that no later collective needs them [untyped]}}
    nvvm.exit
  }
  // expected-warning @below {{takes no handle, so nothing checks that its lanes come [untyped]}}
  %0 = llvm.call_intrinsic "llvm.amdgcn.readfirstlane"(%v) : (i32) -> i32
  %1 = llvm.call_intrinsic "llvm.bitreverse"(%v) : (i32) -> i32
  return
}
