// RUN: %python %S/Inputs/run_cases.py %s 64 32:sm_80 32:sm_120

// The member mask of the lane's aligned eight.
func.func private @eight() -> i32 {
  %c24 = arith.constant 24 : i32
  %c255 = arith.constant 255 : i32
  %id = gpu.lane_id
  %lane = arith.index_cast %id : index to i32
  %start = arith.andi %lane, %c24 : i32
  %mask = arith.shli %c255, %start : i32
  return %mask : i32
}

func.func @butterfly_takes_five_bits(%t: i32) -> i32 {
  // EXPECT: t ^ 5
  %cm1 = arith.constant -1 : i32
  %c37 = arith.constant 37 : i32
  %c31 = arith.constant 31 : i32
  %r = nvvm.shfl.sync bfly %cm1, %t, %c37, %c31 : i32 -> i32
  return %r : i32
}

func.func @butterfly_reads_earlier_segments(%t: i32) -> i32 {
  // EXPECT: t - 8 if t & 8 else t
  %cm1 = arith.constant -1 : i32
  %c8 = arith.constant 8 : i32
  %segments = arith.constant 0x181F : i32
  %r = nvvm.shfl.sync bfly %cm1, %t, %c8, %segments : i32 -> i32
  return %r : i32
}

func.func @down_clamps(%t: i32) -> i32 {
  // EXPECT: t + 3 if lane + 3 <= 20 else t
  %cm1 = arith.constant -1 : i32
  %c3 = arith.constant 3 : i32
  %c20 = arith.constant 20 : i32
  %r = nvvm.shfl.sync down %cm1, %t, %c3, %c20 : i32 -> i32
  return %r : i32
}

func.func @up_with_the_clamp_of_down(%t: i32) -> i32 {
  // EXPECT: t
  %cm1 = arith.constant -1 : i32
  %c1 = arith.constant 1 : i32
  %c31 = arith.constant 31 : i32
  %r = nvvm.shfl.sync up %cm1, %t, %c1, %c31 : i32 -> i32
  return %r : i32
}

func.func @up_with_predicate(%t: i32) -> i32 {
  // EXPECT: t - 2 if t % 8 >= 2 else -1
  %c2 = arith.constant 2 : i32
  %cm1 = arith.constant -1 : i32
  %mask = call @eight() : () -> i32
  %segments = arith.constant 0x1800 : i32
  %pair = nvvm.shfl.sync up %mask, %t, %c2, %segments {return_value_and_is_valid}
      : i32 -> !llvm.struct<(i32, i1)>
  %x = llvm.extractvalue %pair[0] : !llvm.struct<(i32, i1)>
  %p = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
  %r = llvm.inline_asm "selp.b32 $0, $1, $2, $3;", "=r,r,r,b" %x, %cm1, %p : (i32, i32, i1) -> i32
  return %r : i32
}

func.func @index_in_segments(%t: i32) -> i32 {
  // EXPECT: t - t % 8 + 3
  %cm1 = arith.constant -1 : i32
  %c11 = arith.constant 11 : i32
  %segments = arith.constant 0x181F : i32
  %r = nvvm.shfl.sync idx %cm1, %t, %c11, %segments : i32 -> i32
  return %r : i32
}

func.func @ballot(%t: i32) -> i64 {
  // EXPECT: 0xAA << (lane & 24)
  %mask = call @eight() : () -> i32
  %p = arith.trunci %t : i32 to i1
  %ballot = nvvm.vote.sync ballot %mask, %p -> i32
  %r = arith.extui %ballot : i32 to i64
  return %r : i64
}

func.func @all(%t: i32) -> i1 {
  // EXPECT: t < 16
  %c20 = arith.constant 20 : i32
  %mask = call @eight() : () -> i32
  %p = arith.cmpi ult, %t, %c20 : i32
  %r = nvvm.vote.sync all %mask, %p -> i1
  return %r : i1
}

func.func @any(%t: i32) -> i1 {
  // EXPECT: t < 24
  %c20 = arith.constant 20 : i32
  %mask = call @eight() : () -> i32
  %p = arith.cmpi ult, %t, %c20 : i32
  %r = nvvm.vote.sync any %mask, %p -> i1
  return %r : i1
}

func.func @uniform(%t: i32) -> i1 {
  // EXPECT: t // 8 != 2
  %c20 = arith.constant 20 : i32
  %mask = call @eight() : () -> i32
  %p = arith.cmpi ult, %t, %c20 : i32
  %r = nvvm.vote.sync uni %mask, %p -> i1
  return %r : i1
}

func.func @match_64_bits(%t: i32) -> i64 {
  // EXPECT: 0x55 << (lane & 25)
  %l63 = arith.constant 63 : i64
  %mask = call @eight() : () -> i32
  %wide = arith.extui %t : i32 to i64
  %top = arith.shli %wide, %l63 : i64
  %peers = nvvm.match.sync any %mask, %top : i64 -> i32
  %r = arith.extui %peers : i32 to i64
  return %r : i64
}

// The lanes hold -3 to 28; thread t shows the result of kind t % 8.
func.func @redux(%t: i32) -> i32 {
  // EXPECT: [400, -3, 28, 0, -1, 0, -1, 28 ^ -4][t % 8]
  %c31 = arith.constant 31 : i32
  %c3 = arith.constant 3 : i32
  %cm1 = arith.constant -1 : i32
  %i8 = arith.constant 8 : index
  %tid = gpu.thread_id x
  %lane = arith.andi %t, %c31 : i32
  %x = arith.subi %lane, %c3 : i32
  %0 = nvvm.redux.sync add %x, %cm1 : i32 -> i32
  %1 = nvvm.redux.sync min %x, %cm1 : i32 -> i32
  %2 = nvvm.redux.sync max %x, %cm1 : i32 -> i32
  %3 = nvvm.redux.sync umin %x, %cm1 : i32 -> i32
  %4 = nvvm.redux.sync umax %x, %cm1 : i32 -> i32
  %5 = nvvm.redux.sync and %x, %cm1 : i32 -> i32
  %6 = nvvm.redux.sync or %x, %cm1 : i32 -> i32
  %7 = nvvm.redux.sync xor %x, %cm1 : i32 -> i32
  %all = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7 : vector<8xi32>
  %at = arith.remui %tid, %i8 : index
  %r = vector.extract %all[%at] : i32 from vector<8xi32>
  return %r : i32
}

func.func @absent_member(%t: i32) -> i32 {
  %c20 = arith.constant 20 : i32
  %p = arith.cmpi ult, %t, %c20 : i32
  scf.if %p {
    %mask = func.call @eight() : () -> i32
    // FAULT: 'nvvm.bar.warp.sync' has the member mask 0xFF0000, which names absent lanes 20-23 (block 0, warp 0, lanes 16-19)
    nvvm.bar.warp.sync %mask : i32
  }
  return %t : i32
}

func.func @caller_outside(%t: i32) -> i32 {
  %c255 = arith.constant 255 : i32
  // FAULT: 'nvvm.redux.sync' is run by lanes outside the member mask 0xFF (block 0, warp 0, lanes 8-31)
  %r = nvvm.redux.sync add %t, %c255 : i32 -> i32
  return %r : i32
}

func.func @masks_differ(%t: i32) -> i32 {
  %c24 = arith.constant 24 : i32
  %cm1 = arith.constant -1 : i32
  %p = arith.cmpi ult, %t, %c24 : i32
  %own = call @eight() : () -> i32
  %mask = arith.select %p, %cm1, %own : i32
  // FAULT: 'nvvm.match.sync' has the member mask 0xFFFFFFFF, but gets another from lanes 24-31
  %r = nvvm.match.sync any %mask, %t : i32 -> i32
  return %r : i32
}

func.func @source_outside_the_mask(%t: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %c31 = arith.constant 31 : i32
  %mask = call @eight() : () -> i32
  %x = nvvm.shfl.sync down %mask, %t, %c1, %c31 : i32 -> i32
  %own = memref.alloca() : memref<i32>
  // FAULT: 'memref.store' stores an undefined value (block 0, warp 0, lanes 7, 15, 23)
  memref.store %x, %own[] : memref<i32>
  return %t : i32
}

func.func @other_assembly(%t: i32) -> i32 {
  // FAULT: 'llvm.inline_asm' is modelled only as
  %r = llvm.inline_asm "activemask.b32 $0;", "=r" : () -> i32
  return %r : i32
}

func.func @other_vendor(%t: i32) -> i32 {
  // FAULT: 'rocdl.readfirstlane' is not supported by the simulator's model of {chip}
  %r = rocdl.readfirstlane %t : i32
  return %r : i32
}
