// These are refused before the run starts.
// RUN: %python %S/Inputs/run_cases.py %s 64 32

func.func @op(%t: i32) -> i32 {
  %false = arith.constant false
  scf.if %false {
    // FAULT: 'memref.alloc' is not supported by the simulator
    %heap = memref.alloc() : memref<4xi32>
  }
  return %t : i32
}

func.func @type(%t: i32) -> i32 {
  // FAULT: 'arith.extui' uses the type 'i256', which the simulator cannot hold
  %x = arith.extui %t : i32 to i256
  return %t : i32
}

func.func @huge_vector(%t: i32) -> i32 {
  // FAULT: 'vector.broadcast' uses the type 'vector<1000000x1000000xi32>', which the simulator cannot hold
  %x = vector.broadcast %t : i32 to vector<1000000x1000000xi32>
  return %t : i32
}

memref.global "private" @huge : memref<1000000x1000000xi32> = dense<1>

func.func @huge_global(%t: i32) -> i32 {
  // FAULT: 'memref.get_global' needs a 'memref<1000000x1000000xi32>', which takes static memory past 256 MiB
  %x = memref.get_global @huge : memref<1000000x1000000xi32>
  return %t : i32
}

func.func @small_float(%t: i32) -> i32 {
  %x = arith.constant 1.0 : f8E5M2
  // FAULT: 'arith.addf' cannot compute with 'f8E5M2'; extend it first
  %y = arith.addf %x, %x : f8E5M2
  return %t : i32
}

func.func private @elsewhere()

func.func @external(%t: i32) -> i32 {
  // FAULT: 'func.call' calls 'elsewhere', which has no body to run
  call @elsewhere() : () -> ()
  return %t : i32
}

func.func @other_width(%w: !warp.lanes<all>, %t: i32) -> i32 {
  // FAULT: 'warp.erase' uses the type '!warp.lanes<dyn, 64>', which a warp of 32 lanes cannot run
  %pinned = warp.erase %w : !warp.lanes<all> -> !warp.lanes<dyn, 64>
  return %t : i32
}

func.func @instruction(%t: i32) -> i32 {
  %cm1 = arith.constant -1 : i32
  // FAULT: 'nvvm.bar.warp.sync' runs only on the model of a chip; name one with '--emulate'
  nvvm.bar.warp.sync %cm1 : i32
  return %t : i32
}
