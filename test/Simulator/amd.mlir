// RUN: %python %S/Inputs/run_cases.py %s 128 64:gfx90a 64:gfx942 32:gfx1100 64:gfx1100

func.func @quad_perm(%t: i32) -> i32 {
  // EXPECT: t - t % 4 + [3, 0, 0, 2][t % 4]
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x83, 15, 15, false : i32
  return %r : i32
}

func.func @row_shl(%t: i32) -> i32 {
  // EXPECT: t + 3 if t % 16 < 13 else -1
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x103, 15, 15, false : i32
  return %r : i32
}

func.func @row_shr_with_bound_control(%t: i32) -> i32 {
  // EXPECT: t - 3 if t % 16 >= 3 else 0
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x113, 15, 15, true : i32
  return %r : i32
}

func.func @row_ror(%t: i32) -> i32 {
  // EXPECT: t - 3 if t % 16 >= 3 else t + 13
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x123, 15, 15, false : i32
  return %r : i32
}

func.func @row_mirror(%t: i32) -> i32 {
  // EXPECT: t - t % 16 + 15 - t % 16
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x140, 15, 15, false : i32
  return %r : i32
}

func.func @row_half_mirror(%t: i32) -> i32 {
  // EXPECT: t - t % 8 + 7 - t % 8
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x141, 15, 15, false : i32
  return %r : i32
}

func.func @masks_keep_the_old_value(%t: i32) -> i32 {
  // EXPECT: t - t % 16 + 2 if lane // 16 in (1, 2) and t % 16 >= 12 else -1
  %cm1 = arith.constant -1 : i32
  %r = rocdl.update.dpp %cm1, %t with 0x152, 6, 8, true : i32
  return %r : i32
}

// Only even lanes run, and read their odd neighbours in four ways.
func.func @inactive_sources(%t: i32) -> i32 {
  // EXPECT: t if t % 2 else 100
  %c100 = arith.constant 100 : i32
  %c4 = arith.constant 4 : i32
  %odd = arith.trunci %t : i32 to i1
  %r = scf.if %odd -> i32 {
    scf.yield %t : i32
  } else {
    %neighbour = arith.constant 0x041F : i32
    %0 = rocdl.update.dpp %c100, %t with 0xB1, 15, 15, false : i32
    %1 = rocdl.update.dpp %c100, %t with 0xB1, 15, 15, true : i32
    %2 = rocdl.ds_swizzle %t, %neighbour : (i32, i32) -> i32
    %3 = rocdl.ds_bpermute %c4, %t : (i32, i32) -> i32
    %all = vector.from_elements %0, %1, %2, %3 : vector<4xi32>
    %sum = vector.reduction <add>, %all : vector<4xi32> into i32
    scf.yield %sum : i32
  }
  return %r : i32
}

// and 0x1C, or 1, xor 0x10
func.func @swizzle_bits(%t: i32) -> i32 {
  // EXPECT: (t & ~3 | 1) ^ 16
  %pattern = arith.constant 0x403C : i32
  %r = rocdl.ds_swizzle %t, %pattern : (i32, i32) -> i32
  return %r : i32
}

func.func @swizzle_quads(%t: i32) -> i32 {
  // EXPECT: t ^ 3
  %pattern = arith.constant 0x801B : i32
  %r = rocdl.ds_swizzle %t, %pattern : (i32, i32) -> i32
  return %r : i32
}

func.func @swizzle_rotate(%t: i32) -> i32 {
  // EXPECT: t - t % 32 + (t - 1) % 32
  %pattern = arith.constant 0xC420 : i32
  %r = rocdl.ds_swizzle %t, %pattern : (i32, i32) -> i32
  return %r : i32
}

func.func @swizzle_fft(%t: i32) -> i32 {
  // EXPECT: t - t % 32 + int(f"{t % 32:05b}"[::-1], 2)
  %pattern = arith.constant 0xE000 : i32
  %r = rocdl.ds_swizzle %t, %pattern : (i32, i32) -> i32
  return %r : i32
}

func.func @bpermute(%t: i32) -> i32 {
  // EXPECT: t - t % 32 + (t + 40) % 32 if chip == "gfx1100" else t - lane + (t + 40) % 64
  %c40 = arith.constant 40 : i32
  %c4 = arith.constant 4 : i32
  %source = arith.addi %t, %c40 : i32
  %address = arith.muli %source, %c4 : i32
  %r = rocdl.ds_bpermute %address, %t : (i32, i32) -> i32
  return %r : i32
}

func.func @readlane(%t: i32) -> i32 {
  // EXPECT: t - lane + 40 % width
  %c40 = arith.constant 40 : i32
  llvm.call_intrinsic "llvm.amdgcn.wave.barrier"() : () -> ()
  llvm.fence syncscope("wavefront") acquire
  %r = rocdl.readlane %t, %c40 : (i32, i32) -> i32
  return %r : i32
}

func.func @readfirstlane(%t: i32) -> i32 {
  // EXPECT: max(t - lane, 5) if t >= 5 else -1
  %c5 = arith.constant 5 : i32
  %cm1 = arith.constant -1 : i32
  %p = arith.cmpi uge, %t, %c5 : i32
  %r = scf.if %p -> i32 {
    %first = rocdl.readfirstlane %t : i32
    scf.yield %first : i32
  } else {
    scf.yield %cm1 : i32
  }
  return %r : i32
}

func.func @ballot_of_active_lanes(%t: i32) -> i64 {
  // EXPECT: 0 if t % 2 else 0x5555555555555555 % 2**width
  %l0 = arith.constant 0 : i64
  %odd = arith.trunci %t : i32 to i1
  %true = arith.constant true
  %r = scf.if %odd -> i64 {
    scf.yield %l0 : i64
  } else {
    %ballot = rocdl.ballot %true : i64
    scf.yield %ballot : i64
  }
  return %r : i64
}

func.func @varying_lane_select(%t: i32) -> i32 {
  // FAULT: 'rocdl.readlane' needs one lane select for the wave, but it differs from that of lane 0
  %r = rocdl.readlane %t, %t : (i32, i32) -> i32
  return %r : i32
}

func.func @readlane_of_an_inactive_lane(%t: i32) -> i32 {
  %c5 = arith.constant 5 : i32
  %p = arith.cmpi ne, %t, %c5 : i32
  scf.if %p {
    %x = rocdl.readlane %t, %c5 : (i32, i32) -> i32
    %own = memref.alloca() : memref<i32>
    // FAULT: 'memref.store' stores an undefined value
    memref.store %x, %own[] : memref<i32>
  }
  return %t : i32
}

func.func @reserved_control(%t: i32) -> i32 {
  // FAULT: 'rocdl.update.dpp' needs the DPP control 0x100, which {chip} lacks
  %r = rocdl.update.dpp %t, %t with 0x100, 15, 15, false : i32
  return %r : i32
}

func.func @varying_swizzle(%t: i32) -> i32 {
  // FAULT: 'rocdl.ds_swizzle' needs a constant pattern of 16 bits
  %r = rocdl.ds_swizzle %t, %t : (i32, i32) -> i32
  return %r : i32
}
