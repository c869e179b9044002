// RUN: %python %S/Inputs/run_cases.py %s 32 32:sm_75

func.func @redux(%t: i32) -> i32 {
  %cm1 = arith.constant -1 : i32
  // FAULT: 'nvvm.redux.sync' needs sm_80 or later, but the chip is sm_75
  %r = nvvm.redux.sync add %t, %cm1 : i32 -> i32
  return %r : i32
}
