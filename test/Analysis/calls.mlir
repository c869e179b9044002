// The rule `uniform` at calls: their targets, their arguments, and calls that never run.
// RUN: warp-opt %s --split-input-file --verify-diagnostics

gpu.module @m {
  func.func @total(%w: !warp.lanes<all>, %v: i32) -> i32 {
    %r = warp.reduce add %w, %v : !warp.lanes<all>, i32
    return %r : i32
  }
  func.func @same(%w: !warp.lanes<all>, %v: i32) -> i32 {
    return %v : i32
  }
  gpu.func @indirect(%n: i32, %flag: i1) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %total = func.constant @total : (!warp.lanes<all>, i32) -> i32
    %same = func.constant @same : (!warp.lanes<all>, i32) -> i32
    %agreed = arith.select %flag, %total, %same : (!warp.lanes<all>, i32) -> i32
    %0 = func.call_indirect %agreed(%w, %n) : (!warp.lanes<all>, i32) -> i32

    // expected-note @below {{it depends on this per-lane value}}
    %first = warp.elect %w : !warp.lanes<all>
    %own = arith.select %first, %total, %same : (!warp.lanes<all>, i32) -> i32
    // expected-error @below {{some of which may call another function [uniform]}}
    // expected-note @below {{an external or indirect call may reach a barrier}}
    // expected-note @below {{call each function directly}}
    %1 = func.call_indirect %own(%w, %n) : (!warp.lanes<all>, i32) -> i32
    gpu.return
  }
}

// -----
// A tile's vote is uniform over that tile, also where it is passed as `dyn`.
gpu.module @m {
  func.func private @on_tile(%group: !warp.lanes<dyn>, %p: i1) {
    scf.if %p {
      warp.sync %group : !warp.lanes<dyn>
    }
    return
  }
  func.func private @on_warp(%group: !warp.lanes<dyn>, %p: i1) {
    scf.if %p {
      // expected-error @below {{some of which may skip it [uniform]}}
      // expected-note @-2 {{they leave at this branch}}
      // expected-note @below {{split the lanes}}
      warp.sync %group : !warp.lanes<dyn>
    }
    return
  }
  gpu.func @erased() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
    %first = warp.elect %w : !warp.lanes<all>
    // expected-note @below {{it depends on this per-tile value}}
    %p = warp.vote any %tile, %first : !warp.tile<8>
    %small = warp.erase %tile : !warp.tile<8> -> !warp.lanes<dyn>
    %large = warp.erase %w : !warp.lanes<all> -> !warp.lanes<dyn>
    func.call @on_tile(%small, %p) : (!warp.lanes<dyn>, i1) -> ()
    // expected-note @below {{this call passes the value in}}
    func.call @on_warp(%large, %p) : (!warp.lanes<dyn>, i1) -> ()
    gpu.return
  }
}

// -----
// A branch that no thread takes breaks no promise, and gives no result.
func.func private @trusting(i32 {warp.uniform = "block"})
func.func @never(%w: !warp.lanes<all>, %v: i32) {
  %lane = gpu.lane_id
  %c64 = arith.constant 64 : index
  %c0 = arith.constant 0 : i32
  %never = arith.cmpi uge, %lane, %c64 : index
  %zero = scf.if %never -> i32 {
    func.call @trusting(%v) : (i32) -> ()
    scf.yield %v : i32
  } else {
    scf.yield %c0 : i32
  }
  func.call @trusting(%zero) : (i32) -> ()
  return
}
