// RUN: %python %S/Inputs/run_cases.py %s 128 64:gfx90a 64:gfx942

func.func @wave_shl(%t: i32) -> i32 {
  // EXPECT: t + 1 if lane < 63 else -1
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x130, 15, 15, false : i32
  return %r : i32
}

func.func @wave_rol(%t: i32) -> i32 {
  // EXPECT: t + 1 if lane < 63 else t - 63
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x134, 15, 15, false : i32
  return %r : i32
}

func.func @wave_shr(%t: i32) -> i32 {
  // EXPECT: t - 1 if lane else -1
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x138, 15, 15, false : i32
  return %r : i32
}

func.func @wave_ror(%t: i32) -> i32 {
  // EXPECT: t - 1 if lane else t + 63
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x13C, 15, 15, false : i32
  return %r : i32
}

func.func @row_bcast15(%t: i32) -> i32 {
  // EXPECT: t - t % 16 - 1 if t & 16 else -1
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x142, 10, 15, false : i32
  return %r : i32
}

func.func @row_bcast31(%t: i32) -> i32 {
  // EXPECT: t - lane + 31 if lane >= 32 else -1
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x143, 12, 15, false : i32
  return %r : i32
}

func.func @row_that_no_broadcast_feeds(%t: i32) -> i32 {
  %cm1 = arith.constant -1 : i32
  %x = rocdl.update.dpp %cm1, %t with 0x142, 15, 15, true : i32
  %own = memref.alloca() : memref<i32>
  // FAULT: 'memref.store' stores an undefined value (block 0, warp 0, lanes 0-15)
  memref.store %x, %own[] : memref<i32>
  return %t : i32
}

func.func @short_ballot(%t: i32) -> i32 {
  %p = arith.trunci %t : i32 to i1
  // FAULT: 'rocdl.ballot' needs a result that holds 64 lanes
  %r = rocdl.ballot %p : i32
  return %r : i32
}

func.func @row_xmask(%t: i32) -> i32 {
  // FAULT: 'rocdl.update.dpp' needs the DPP control 0x161, which {chip} lacks
  %r = rocdl.update.dpp %t, %t with 0x161, 15, 15, false : i32
  return %r : i32
}

func.func @permlanex16(%t: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  // FAULT: 'rocdl.permlanex16' needs 'v_permlanex16_b32', which {chip} lacks
  %r = rocdl.permlanex16 %t, %t, %c0, %c0, false, false : i32, i32
  return %r : i32
}

func.func @permlane64(%t: i32) -> i32 {
  // FAULT: 'llvm.call_intrinsic' needs 'v_permlane64_b32', which {chip} lacks
  %r = llvm.call_intrinsic "llvm.amdgcn.permlane64"(%t) : (i32) -> i32
  return %r : i32
}
