// The level of each value, worked out by hand. Lines name the op above them.
// RUN: warp-opt %s --warp-print-uniformity -o /dev/null | FileCheck %s

gpu.module @m {
  // CHECK-LABEL: @indices at 64 lanes
  gpu.func @indices(%n: index, %k: i32) kernel attributes {known_block_size = array<i32: 128, 2, 1>} {
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %x = gpu.thread_id x
    // CHECK: line [[@LINE-1]]): lane
    %y = gpu.thread_id y
    // CHECK: line [[@LINE-1]]): warp
    %0 = arith.divui %x, %c32 : index
    // CHECK: line [[@LINE-1]]): tiles of 32, because of %thread_id_x
    %1 = arith.cmpi ult, %x, %c64 : index
    // CHECK: line [[@LINE-1]]): warp
    %2 = arith.cmpi ule, %x, %c64 : index
    // CHECK: line [[@LINE-1]]): lane
    %3 = arith.addi %x, %c1 : index
    %4 = arith.divui %3, %c32 : index
    // CHECK: line [[@LINE-1]]): lane
    %size = gpu.subgroup_size : index
    // CHECK: line [[@LINE-1]]): block
    %5 = arith.divui %x, %size : index
    // CHECK: line [[@LINE-1]]): warp

    %g = gpu.global_id x
    %aligned = arith.muli %n, %c32 : index
    %6 = arith.cmpi slt, %g, %aligned : index
    // CHECK: line [[@LINE-1]]): tiles of 32
    %7 = arith.cmpi slt, %g, %n : index
    // CHECK: line [[@LINE-1]]): lane
    %8 = arith.cmpi sle, %g, %aligned : index
    // CHECK: line [[@LINE-1]]): lane
    %lane = arith.remui %g, %c64 : index
    %9 = arith.subi %g, %lane : index
    // CHECK: line [[@LINE-1]]): warp
    %10 = arith.divsi %g, %c64 : index
    // CHECK: line [[@LINE-1]]): warp
    %maybeNegative = arith.addi %aligned, %x : index
    %11 = arith.divsi %maybeNegative, %c32 : index
    // CHECK: line [[@LINE-1]]): lane
    %12 = arith.floordivsi %maybeNegative, %c32 : index
    // CHECK: line [[@LINE-1]]): tiles of 32
    %misaligned = arith.addi %n, %x : index
    %13 = arith.divui %misaligned, %c32 : index
    // CHECK: line [[@LINE-1]]): lane
    %down = arith.subi %aligned, %x : index
    %14 = arith.divui %down, %c32 : index
    // CHECK: line [[@LINE-1]]): lane
    scf.for %i = %g to %n step %c32 {
      %15 = arith.divui %i, %c64 : index
      // CHECK: line [[@LINE-1]]): tiles of 32
    }
    // A carried value is not the counter.
    scf.for %i = %c1 to %n step %c1 iter_args(%sum = %c1) -> index {
      %16 = arith.shrui %sum, %c32 : index
      // CHECK: line [[@LINE-1]]): lane
      %next = arith.addi %sum, %x : index
      scf.yield %next : index
    }
    // A loop's result keeps the alignment of its steps, if the trips agree.
    %same = scf.for %i = %c1 to %n step %c1 iter_args(%at = %x) -> index {
      %half = arith.addi %at, %c32 : index
      %next = arith.addi %half, %c32 : index
      scf.yield %next : index
    }
    %17 = arith.divui %same, %c32 : index
    // CHECK: line [[@LINE-1]]): tiles of 32
    %differing = scf.for %i = %x to %n step %c1 iter_args(%at = %x) -> index {
      %next = arith.addi %at, %c32 : index
      scf.yield %next : index
    }
    %18 = arith.divui %differing, %c32 : index
    // CHECK: line [[@LINE-1]]): lane
    gpu.return
  }

  // In 48-wide rows, a warp holds parts of two.
  // CHECK-LABEL: @ragged_rows
  gpu.func @ragged_rows() kernel attributes {known_block_size = array<i32: 48, 4, 1>} {
    %y = gpu.thread_id y
    // CHECK: line [[@LINE-1]]): tiles of 16
    gpu.return
  }

  // CHECK-LABEL: @memory
  gpu.func @memory(%m: memref<?xi32>, %v: i32) private(%own: memref<1xi32>) kernel {
    %c0 = arith.constant 0 : index
    %0 = memref.load %m[%c0] : memref<?xi32>
    // CHECK: line [[@LINE-1]]): block
    %1 = memref.load %own[%c0] : memref<1xi32>
    // CHECK: line [[@LINE-1]]): lane
    %stack = memref.alloca() : memref<1xi32>
    %view = memref.cast %stack : memref<1xi32> to memref<?xi32>
    %2 = memref.load %view[%c0] : memref<?xi32>
    // CHECK: line [[@LINE-1]]): lane, because of %alloca
    %3 = memref.atomic_rmw addi %v, %m[%c0] : (i32, memref<?xi32>) -> i32
    // CHECK: line [[@LINE-1]]): lane
    // That atomic may have taken a lock, under which each warp reads in turn.
    %locked = memref.load %m[%c0] : memref<?xi32>
    // CHECK: line [[@LINE-1]]): warp
    gpu.barrier
    %shared = memref.load %m[%c0] : memref<?xi32>
    // CHECK: line [[@LINE-1]]): block
    scf.for %i = %v to %v step %v : i32 {
      %again = memref.load %m[%c0] : memref<?xi32>
      // CHECK: line [[@LINE-1]]): warp
      %old = memref.atomic_rmw addi %v, %m[%c0] : (i32, memref<?xi32>) -> i32
    }
    %4 = ub.poison : i32
    // CHECK: line [[@LINE-1]]): lane
    gpu.return
  }
}

// CHECK-LABEL: @groups
func.func @groups(%w: !warp.lanes<all>, %v: i32, %p: i1, %u: i32 {warp.uniform}) {
  %t = warp.tile %w : !warp.lanes<all> -> !warp.tile<4>
  %0 = warp.reduce add %t, %v : !warp.tile<4>, i32
  // CHECK: line [[@LINE-1]]): tiles of 4
  %1 = warp.reduce add %w, %v heads %p : !warp.lanes<all>, i32
  // CHECK: line [[@LINE-1]]): lane
  %2 = warp.shuffle idx %w, %v, %u : !warp.lanes<all>, i32
  // CHECK: line [[@LINE-1]]): warp
  %3 = warp.shuffle idx %w, %v, %u or %v : !warp.lanes<all>, i32
  // CHECK: line [[@LINE-1]]): lane
  %4 = warp.block.reduce add %w, %v : !warp.lanes<all>, i32
  // CHECK: line [[@LINE-1]]): block
  %g = warp.group %w by %v : !warp.lanes<all>, i32
  %5 = warp.size %g : !warp.lanes<dyn>
  // CHECK: line [[@LINE-1]]): groups of
  %yes, %no = warp.diverge %w if %p : !warp.lanes<all>
  %w2, %6 = warp.merge %yes(%u), %no(%2) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
  // CHECK: line [[@LINE-1]]): lane, because of %arg2
  %7 = scf.if %p -> i32 {
    // CHECK: line [[@LINE-1]]): lane, because of %arg2
    scf.yield %u : i32
  } else {
    scf.yield %2 : i32
  }
  return
}

// One helper serves uniform and varying callers.
func.func private @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}

// CHECK-LABEL: @calls
func.func @calls(%w: !warp.lanes<all>, %v: i32, %u: i32 {warp.uniform}) {
  %0 = func.call @square(%u) : (i32) -> i32
  // CHECK: line [[@LINE-1]]): warp
  %1 = func.call @square(%v) : (i32) -> i32
  // CHECK: line [[@LINE-1]]): lane
  return
}

// Forms that upstream's passes leave behind.
gpu.module @transformed {
  // CHECK-LABEL: @rewritten
  gpu.func @rewritten(%n: index) kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c15 = arith.constant 15 : index
    %c16 = arith.constant 16 : index
    %c64 = arith.constant 64 : index
    %i = gpu.global_id x
    %bit = arith.andi %i, %c16 : index
    %zero = arith.andi %bit, %c15 : index
    // CHECK: line [[@LINE-1]]): block
    %same = arith.andi %bit, %c16 : index
    // CHECK: line [[@LINE-1]]): tile

    %mod = affine.apply affine_map<()[x] -> (x - ((x + 160) floordiv 64) * 64 + 160)>()[%i]
    %never = arith.cmpi slt, %mod, %c0 : index
    // CHECK: line [[@LINE-1]]): block
    %noMod = affine.apply affine_map<()[x] -> (x - ((x + 160) floordiv 64) * 128 + 160)>()[%i]
    %maybe = arith.cmpi slt, %noMod, %c0 : index
    // CHECK: line [[@LINE-1]]): {{tile|lane}}

    %lane = gpu.lane_id
    %end = scf.for %j = %c0 to %n step %c1 iter_args(%counter = %lane) -> index {
      %once = arith.addi %counter, %c64 : index
      %twice = arith.addi %once, %c64 : index
      scf.yield %twice : index
    }
    %row = arith.divui %end, %c64 : index
    // CHECK: line [[@LINE-1]]): block
    %own = scf.for %j = %c0 to %lane step %c1 iter_args(%counter = %lane) -> index {
      %next = arith.addi %counter, %c64 : index
      scf.yield %next : index
    }
    %ownRow = arith.divui %own, %c64 : index
    // CHECK: line [[@LINE-1]]): lane
    gpu.return
  }
}
