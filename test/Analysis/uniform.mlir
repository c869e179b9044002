// RUN: warp-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @lane_branch(%w: !warp.lanes<all, 32>, %v: i32) {
  // expected-note @below {{depends on this per-lane value}}
  %lane = gpu.lane_id
  %c16 = arith.constant 16 : index
  %low = arith.cmpi ult, %lane, %c16 : index
  %t = warp.tile %w : !warp.lanes<all, 32> -> !warp.tile<16>
  // expected-note @below {{they leave at this branch}}
  scf.if %low {
    %fine = warp.reduce add %t, %v : !warp.tile<16>, i32
    // expected-error @below {{waits for lanes 16-31, which skip it [uniform]}}
    // expected-note @below {{split the lanes with 'warp.diverge' and use 'warp.on'; or use a '!warp.tile<16>'}}
    %s = warp.shuffle xor %w, %v, %v : !warp.lanes<all, 32>, i32
    // One error for one cause.
    %again = warp.reduce add %w, %v : !warp.lanes<all, 32>, i32
  }
  return
}

// -----
func.func @trip_count(%w: !warp.lanes<all>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-note @below {{depends on this per-lane value}}
  %lane = gpu.lane_id
  // expected-note @below {{they leave at this loop}}
  scf.for %i = %c0 to %lane step %c1 {
    // expected-error @below {{waits for lanes 0-30, which leave the loop early [uniform]}}
    // expected-note @below {{loop while 'warp.vote any' holds}}
    warp.sync %w : !warp.lanes<all>
  }
  return
}

// -----
// The first iteration has every lane, but the second does not.
// expected-note @below {{if all callers pass a uniform one, mark it 'warp.uniform'}}
func.func @before_the_condition(%w: !warp.lanes<all>, %p: i1) {
  // expected-note @below {{they leave at this loop}}
  scf.while : () -> () {
    // expected-error @below {{waits for lanes 0-31, some of which may leave the loop early [uniform]}}
    // expected-note @below {{loop while}}
    warp.sync %w : !warp.lanes<all>
    scf.condition(%p)
  } do {
    scf.yield
  }
  return
}

// -----
// A value is uniform over the halves of the split that it follows from, but not
// over those of the next iteration.
func.func @key_of_the_last_iteration(%w: !warp.lanes<all>, %n: index {warp.uniform}, %m: memref<?xi1>) {
  %false = arith.constant false
  %true = arith.constant true
  %lane = gpu.lane_id
  // expected-note @below {{per-lane value}}
  %last = scf.for %i = %n to %n step %n iter_args(%old = %false) -> i1 {
    %new = memref.atomic_rmw assign %true, %m[%lane] : (i1, memref<?xi1>) -> i1
    %yes, %no = warp.diverge %w if %new : !warp.lanes<all>
    warp.on %yes : !warp.lanes<dyn> {
      %flipped = arith.xori %new, %true : i1
      scf.if %flipped {
        warp.sync %yes : !warp.lanes<dyn>
      }
    }
    warp.on %no : !warp.lanes<dyn> {
      // expected-note @below {{they leave at this branch}}
      scf.if %old {
        // expected-error @below {{waits for all lanes of its group, some of which may skip it [uniform]}}
        // expected-note @below {{split the lanes}}
        warp.sync %no : !warp.lanes<dyn>
      }
    }
    %w2 = warp.merge %yes, %no : !warp.lanes<dyn>, !warp.lanes<dyn>
    scf.yield %new : i1
  }
  return
}

// -----
// Halves that were split under a branch do not forget it when they regroup.
func.func @regrouped_under_branch(%w: !warp.lanes<all>) {
  // expected-note @below {{per-lane value}}
  %lane = gpu.lane_id
  %isOdd = arith.index_castui %lane : index to i1
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  // expected-note @below {{they leave at this branch}}
  scf.if %isOdd {
    %el, %eh = warp.diverge %e by low_half : !warp.lanes<even>
    %ol, %oh = warp.diverge %o by low_half : !warp.lanes<odd>
    %low = warp.merge %el, %ol : !warp.lanes<and(even, low_half)>, !warp.lanes<and(odd, low_half)>
    // expected-error @below {{waits for lanes 0, 2, ..., 14, which skip it [uniform]}}
    // expected-note @below {{split the lanes}}
    %el2, %ol2 = warp.diverge %low by even : !warp.lanes<low_half>
    %e2 = warp.merge %el2, %eh : !warp.lanes<and(even, low_half)>, !warp.lanes<and(even, high_half)>
    %o2 = warp.merge %ol2, %oh : !warp.lanes<and(odd, low_half)>, !warp.lanes<and(odd, high_half)>
  }
  %w2 = warp.merge %e, %o : !warp.lanes<even>, !warp.lanes<odd>
  return
}

// -----
gpu.module @m {
  gpu.func @right_only_for_32() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    // expected-note @below {{per-lane value}}
    %tid = gpu.thread_id x
    %c32 = arith.constant 32 : index
    %first = arith.cmpi ult, %tid, %c32 : index
    // expected-note @below {{they leave at this branch}}
    scf.if %first {
      // expected-error @below {{waits for lanes 32-63 of a 64-lane warp, which skip it [uniform]}}
      // expected-note @below {{pin the width to 32, as in '!warp.lanes<all, 32>'; or use a '!warp.tile<32>'}}
      warp.sync %w : !warp.lanes<all>
    }
    gpu.return
  }
}

// -----
gpu.module @m {
  func.func private @meet() {
    // expected-note @below {{the call reaches this barrier}}
    gpu.barrier
    return
  }
  func.func private @external()

  gpu.func @barriers() kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    // expected-note @below {{per-warp value}}
    %warp = gpu.subgroup_id : index
    %block = gpu.block_id x
    %c0 = arith.constant 0 : index
    %firstWarp = arith.cmpi eq, %warp, %c0 : index
    %firstBlock = arith.cmpi eq, %block, %c0 : index
    scf.if %firstBlock {
      gpu.barrier
    }
    // expected-note @below {{they leave at this branch}}
    scf.if %firstWarp {
      // expected-error @below {{'gpu.barrier' waits for threads 32-127, which skip it [uniform]}}
      // expected-note @below {{move it to where the whole block runs it}}
      gpu.barrier
    }
    // expected-note @below {{they leave at this branch}}
    scf.if %firstWarp {
      // expected-error @below {{'func.call' waits for threads 32-127}}
      // expected-note @below {{move it to}}
      func.call @meet() : () -> ()
    }
    // expected-note @below {{they leave at this branch}}
    scf.if %firstWarp {
      // expected-error @below {{'func.call' waits for threads 32-127}}
      // expected-note @below {{an external or indirect call may reach a barrier}}
      // expected-note @below {{move it to}}
      func.call @external() : () -> ()
    }
    gpu.return
  }
}

// Host code is not checked.
func.func private @print()
func.func @host(%p: i1) {
  scf.if %p {
    func.call @print() : () -> ()
  }
  return
}

// -----
func.func @barrier_in_half(%w: !warp.lanes<all>) {
  %e, %o = warp.diverge %w by even : !warp.lanes<all>
  gpu.barrier
  // expected-note @below {{they leave at this branch}}
  warp.on %e : !warp.lanes<even> {
    // expected-error @below {{waits for all threads of the block, some of which may skip it [uniform]}}
    // expected-note @below {{move it to}}
    gpu.barrier
  }
  %w2 = warp.merge %e, %o : !warp.lanes<even>, !warp.lanes<odd>
  return
}

// -----
func.func private @helper(%w: !warp.lanes<all>, %n: i32 {warp.uniform}) -> (i32 {warp.uniform}) {
  // expected-note @below {{per-lane value}}
  %rank = warp.rank %w : !warp.lanes<all>
  // expected-error @below {{gives result 0, which is marked 'warp.uniform', a value that may differ within a group [uniform]}}
  // expected-note @below {{make it uniform with 'warp.broadcast'}}
  return %rank : i32
}

func.func @calls(%w: !warp.lanes<all>, %n: i32 {warp.uniform}) {
  // expected-note @below {{per-lane value}}
  %rank = warp.rank %w : !warp.lanes<all>
  // expected-error @below {{passes argument 1, which is marked 'warp.uniform', a value that may differ}}
  // expected-note @below {{make it uniform}}
  %0 = func.call @helper(%w, %rank) : (!warp.lanes<all>, i32) -> i32
  // expected-note @below {{per-lane value}}
  %leader = warp.elect %w : !warp.lanes<all>
  // expected-note @below {{they leave at this branch}}
  scf.if %leader {
    // expected-error @below {{'func.call' waits for lanes 1-31, which skip it [uniform]}}
    // expected-note @below {{split the lanes}}
    %1 = func.call @helper(%w, %n) : (!warp.lanes<all>, i32) -> i32
  }
  return
}

// -----
func.func private @inferred(%w: !warp.lanes<all>, %p: i1) {
  // expected-note @below {{they leave at this branch}}
  scf.if %p {
    // expected-error @below {{some of which may skip it [uniform]}}
    // expected-note @below {{split the lanes}}
    warp.sync %w : !warp.lanes<all>
  }
  return
}

func.func @one_bad_caller(%w: !warp.lanes<all>) {
  // expected-note @below {{per-lane value}}
  %leader = warp.elect %w : !warp.lanes<all>
  %any = warp.vote any %w, %leader : !warp.lanes<all>
  func.call @inferred(%w, %any) : (!warp.lanes<all>, i1) -> ()
  // expected-note @below {{this call passes the value in}}
  func.call @inferred(%w, %leader) : (!warp.lanes<all>, i1) -> ()
  return
}

// -----
gpu.module @m {
  func.func private @promised(%n: i32 {warp.uniform = "block"}) {
    return
  }
  func.func @address() {
    // expected-error @below {{takes the address of a function with a 'warp.uniform' argument [uniform]}}
    // expected-note @below {{call the function directly}}
    %f = func.constant @promised : (i32) -> ()
    return
  }
}

// -----
func.func @unknown_region(%w: !warp.lanes<all>) {
  // expected-note @below {{it is not known which lanes run this region}}
  "other.op"() ({
    // expected-error @below {{some of which may skip it [uniform]}}
    // expected-note @below {{lower the op to 'scf.if'}}
    warp.sync %w : !warp.lanes<all>
    "other.end"() : () -> ()
  }) : () -> ()
  return
}

// -----
// Outlining and inlining leave private functions behind. They never run, and do
// not spoil what is inferred for the live ones.
gpu.module @m {
  func.func private @live(%w: !warp.lanes<dyn>, %p: i1) {
    scf.if %p {
      warp.sync %w : !warp.lanes<dyn>
    }
    return
  }
  func.func private @dead(%w: !warp.lanes<dyn>, %p: i1) {
    scf.if %p {
      func.call @live(%w, %p) : (!warp.lanes<dyn>, i1) -> ()
    }
    return
  }
  gpu.func @k(%p: i1) kernel {
    %w = warp.entry : !warp.lanes<dyn>
    func.call @live(%w, %p) : (!warp.lanes<dyn>, i1) -> ()
    gpu.return
  }
}

// -----
// Nobody waits in a branch that no thread takes.
func.func @no_thread_arrives(%w: !warp.lanes<all>, %p: i1) {
  %c64 = arith.constant 64 : index
  %lane = gpu.lane_id
  %never = arith.cmpi uge, %lane, %c64 : index
  scf.if %never {
    scf.if %p {
      warp.sync %w : !warp.lanes<all>
    }
  }
  return
}
