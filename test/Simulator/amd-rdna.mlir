// RUN: %python %S/Inputs/run_cases.py %s 128 32:gfx1100 64:gfx1100

func.func @row_xmask(%t: i32) -> i32 {
  // EXPECT: t ^ 9
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x169, 15, 15, false : i32
  return %r : i32
}

func.func @permlanex16(%t: i32) -> i32 {
  // EXPECT: (t - t % 16 ^ 16) + (t + 1) % 16
  %cm1 = arith.constant -1 : i32
  %low = arith.constant 0x87654321 : i32
  %high = arith.constant 0x0FEDCBA9 : i32
  %r = rocdl.permlanex16 %cm1, %t, %low, %high, false, false : i32, i32
  return %r : i32
}

func.func @permlanex16_from_an_inactive_row(%t: i32) -> i32 {
  // EXPECT: t if t & 16 else 100
  %c4 = arith.constant 4 : i32
  %c100 = arith.constant 100 : i32
  %c0 = arith.constant 0 : i32
  %row = arith.shrui %t, %c4 : i32
  %odd = arith.trunci %row : i32 to i1
  %r = scf.if %odd -> i32 {
    scf.yield %t : i32
  } else {
    %old = rocdl.permlanex16 %c100, %t, %c0, %c0, false, false : i32, i32
    %zero = rocdl.permlanex16 %c100, %t, %c0, %c0, false, true : i32, i32
    %sum = arith.addi %old, %zero : i32
    scf.yield %sum : i32
  }
  return %r : i32
}

func.func @permlane64(%t: i32) -> i32 {
  // EXPECT: t ^ 32 if width == 64 else -1
  %i64 = arith.constant 64 : index
  %cm1 = arith.constant -1 : i32
  %size = gpu.subgroup_size : index
  %isWide = arith.cmpi eq, %size, %i64 : index
  %x = llvm.call_intrinsic "llvm.amdgcn.permlane64"(%t) : (i32) -> i32
  %r = arith.select %isWide, %x, %cm1 : i32
  return %r : i32
}

func.func @wave_shr(%t: i32) -> i32 {
  // FAULT: 'rocdl.update.dpp' needs the DPP control 0x138, which gfx1100 lacks
  %r = rocdl.update.dpp %t, %t with 0x138, 15, 15, false : i32
  return %r : i32
}

func.func @row_bcast(%t: i32) -> i32 {
  // FAULT: 'rocdl.update.dpp' needs the DPP control 0x142, which gfx1100 lacks
  %r = rocdl.update.dpp %t, %t with 0x142, 10, 15, false : i32
  return %r : i32
}
