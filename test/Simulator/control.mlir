// RUN: %python %S/Inputs/run_cases.py %s 70 32 64

func.func @loop_swaps_its_values(%t: i32) -> i32 {
  // EXPECT: 2 if t % 2 else 1
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %r, %other = scf.for %k = %c0 to %t step %c1 iter_args(%a = %c1, %b = %c2) -> (i32, i32) : i32 {
    scf.yield %b, %a : i32, i32
  }
  return %r : i32
}

func.func @signed_bounds(%t: i32) -> i32 {
  // EXPECT: sum(range(-10, t - 20, 3))
  %c20 = arith.constant 20 : i32
  %cm10 = arith.constant -10 : i32
  %c3 = arith.constant 3 : i32
  %c0 = arith.constant 0 : i32
  %end = arith.subi %t, %c20 : i32
  %r = scf.for %k = %cm10 to %end step %c3 iter_args(%sum = %c0) -> i32 : i32 {
    %next = arith.addi %sum, %k : i32
    scf.yield %next : i32
  }
  return %r : i32
}

func.func @unsigned_bounds(%t: i32) -> i32 {
  // EXPECT: 3
  %end = arith.constant 0xE0000000 : i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 0x50000000 : i32
  %r = scf.for unsigned %k = %t to %end step %step iter_args(%n = %c0) -> i32 : i32 {
    %next = arith.addi %n, %c1 : i32
    scf.yield %next : i32
  }
  return %r : i32
}

func.func @while(%t: i32) -> i32 {
  // EXPECT: t.bit_length()
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %rest, %r = scf.while (%x = %t, %n = %c0) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %x, %c0 : i32
    scf.condition(%more) %x, %n : i32, i32
  } do {
^bb0(%x: i32, %n: i32):
    %half = arith.shrui %x, %c1 : i32
    %next = arith.addi %n, %c1 : i32
    scf.yield %half, %next : i32, i32
  }
  return %r : i32
}

func.func @switch(%t: i32) -> i32 {
  // EXPECT: {0: 10, 65: 20}.get(t, t)
  %c10 = arith.constant 10 : i32
  %c20 = arith.constant 20 : i32
  %tid = gpu.thread_id x
  %r = scf.index_switch %tid -> i32
  case 0 { scf.yield %c10 : i32 }
  case 65 { scf.yield %c20 : i32 }
  default {
    %x = scf.execute_region -> i32 { scf.yield %t : i32 }
    scf.yield %x : i32
  }
  return %r : i32
}

func.func @recursion(%t: i32) -> i32 {
  // EXPECT: sum(range(t + 1))
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %more = arith.cmpi ne, %t, %c0 : i32
  %r = scf.if %more -> i32 {
    %less = arith.subi %t, %c1 : i32
    %rest = func.call @recursion(%less) : (i32) -> i32
    %sum = arith.addi %rest, %t : i32
    scf.yield %sum : i32
  } else {
    scf.yield %c0 : i32
  }
  return %r : i32
}

func.func @branches(%t: i32) -> i32 {
  // EXPECT: t % 7
  %c7 = arith.constant 7 : i32
  cf.br ^loop(%t : i32)
^loop(%x: i32):
  %done = arith.cmpi ult, %x, %c7 : i32
  %less = arith.subi %x, %c7 : i32
  cf.cond_br %done, ^exit, ^loop(%less : i32)
^exit:
  return %x : i32
}

func.func @affine(%t: i32) -> index {
  // EXPECT: 10 + t
  %tid = gpu.thread_id x
  %r = affine.for %k = 0 to 5 iter_args(%sum = %tid) -> index {
    %next = index.add %sum, %k
    affine.yield %next : index
  }
  return %r : index
}

memref.global "private" @flag : memref<i32> = dense<0>

func.func @one_warp_waits_for_another(%t: i32) -> i32 {
  // EXPECT: 9
  %c69 = arith.constant 69 : i32
  %c9 = arith.constant 9 : i32
  %c0 = arith.constant 0 : i32
  %flag = memref.get_global @flag : memref<i32>
  %isLast = arith.cmpi eq, %t, %c69 : i32
  scf.if %isLast {
    %old = memref.atomic_rmw assign %c9, %flag[] : (i32, memref<i32>) -> i32
  }
  %r = scf.while : () -> i32 {
    %seen = memref.atomic_rmw addi %c0, %flag[] : (i32, memref<i32>) -> i32
    %waits = arith.cmpi eq, %seen, %c0 : i32
    scf.condition(%waits) %seen : i32
  } do {
^bb0(%seen: i32):
    scf.yield
  }
  return %r : i32
}

func.func @select_drops_the_other_side(%t: i32) -> i32 {
  // EXPECT: 2**t if t < 31 else -1
  %c1 = arith.constant 1 : i32
  %c31 = arith.constant 31 : i32
  %cm1 = arith.constant -1 : i32
  %shifted = arith.shli %c1, %t : i32
  %fits = arith.cmpi ult, %t, %c31 : i32
  %r = arith.select %fits, %shifted, %cm1 : i32
  return %r : i32
}

func.func @freeze(%t: i32) -> i32 {
  // EXPECT: t
  %none = ub.poison : i32
  %junk = llvm.freeze %none : i32
  %kept = llvm.freeze %t : i32
  %zero = arith.subi %junk, %junk : i32
  %r = arith.addi %kept, %zero : i32
  return %r : i32
}
