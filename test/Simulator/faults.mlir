// RUN: %python %S/Inputs/run_cases.py %s 64 32 64

memref.global "private" constant @table : memref<2x4xi32> = dense<1>

func.func @negative_index(%t: i32) -> i32 {
  %i1 = arith.constant 1 : index
  %im1 = arith.constant -1 : index
  %table = memref.get_global @table : memref<2x4xi32>
  // FAULT: 'memref.load' is out of bounds: lane 0 accesses [1, -1] of a memref of size [2, 4]
  %r = memref.load %table[%i1, %im1] : memref<2x4xi32>
  return %r : i32
}

func.func @vector_past_the_row(%t: i32) -> i32 {
  %i0 = arith.constant 0 : index
  %i3 = arith.constant 3 : index
  %table = memref.get_global @table : memref<2x4xi32>
  // FAULT: 'vector.load' is out of bounds: lane 0 accesses [0, 4] of a memref of size [2, 4]
  %v = vector.load %table[%i0, %i3] : memref<2x4xi32>, vector<2xi32>
  return %t : i32
}

func.func @view_past_the_buffer(%t: i32) -> i32 {
  %tid = gpu.thread_id x
  %table = memref.get_global @table : memref<2x4xi32>
  %long = memref.reinterpret_cast %table to offset: [0], sizes: [64], strides: [1]
      : memref<2x4xi32> to memref<64xi32>
  // FAULT: 'memref.load' is out of bounds: lane 8 accesses [8] of a memref of size [64] that reaches outside its buffer
  %r = memref.load %long[%tid] : memref<64xi32>
  return %r : i32
}

func.func @constant(%t: i32) -> i32 {
  %i0 = arith.constant 0 : index
  %table = memref.get_global @table : memref<2x4xi32>
  // FAULT: 'memref.store' writes to a constant
  memref.store %t, %table[%i0, %i0] : memref<2x4xi32>
  return %t : i32
}

func.func @false_cast(%t: i32) -> i32 {
  %i3 = arith.constant 3 : index
  %own = memref.alloca(%i3) : memref<?xi32>
  // FAULT: 'memref.cast' claims a size of 4, but it is 3
  %four = memref.cast %own : memref<?xi32> to memref<4xi32>
  return %t : i32
}

func.func private @leak() -> memref<i32> {
  %own = memref.alloca() : memref<i32>
  return %own : memref<i32>
}

func.func @freed(%t: i32) -> i32 {
  %gone = call @leak() : () -> memref<i32>
  // FAULT: 'memref.load' uses private memory after its scope ended
  %r = memref.load %gone[] : memref<i32>
  return %r : i32
}

func.func @zero_divisor(%t: i32) -> i32 {
  %c5 = arith.constant 5 : i32
  %d = arith.subi %t, %c5 : i32
  // FAULT: 'arith.remsi' divides by zero (block 0, warp 0, lane 5)
  %r = arith.remsi %t, %d : i32
  return %r : i32
}

func.func @division_overflow(%t: i32) -> i32 {
  %cm1 = arith.constant -1 : i32
  %least = arith.constant 0x80000000 : i32
  // FAULT: 'arith.divsi' overflows: it divides the least integer by -1
  %r = arith.divsi %least, %cm1 : i32
  return %r : i32
}

func.func @assertion(%t: i32) -> i32 {
  %c7 = arith.constant 7 : i32
  %p = arith.cmpi ne, %t, %c7 : i32
  // FAULT: 'cf.assert' fails: not seven (block 0, warp 0, lane 7)
  cf.assert %p, "not seven"
  return %t : i32
}

func.func @trap(%t: i32) -> i32 {
  // FAULT: 'llvm.intr.trap' is reached
  llvm.intr.trap
  return %t : i32
}

func.func @zero_step(%t: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  // FAULT: 'scf.for' has a step that is not positive (block 0, warp 0, lane 0)
  scf.for %k = %c0 to %c1 step %t : i32 {
  }
  return %t : i32
}

func.func @counter_overflow(%t: i32) -> i32 {
  %first = arith.constant 0 : i8
  %end = arith.constant 100 : i8
  %step = arith.constant 64 : i8
  // FAULT: 'scf.for' overflows its counter
  scf.for %k = %first to %end step %step : i8 {
  }
  return %t : i32
}

func.func @endless_loop(%t: i32) -> i32 {
  %true = arith.constant true
  // FAULT: 'scf.while' is still running after 100000 steps
  scf.while : () -> () {
    scf.condition(%true)
  } do {
    scf.yield
  }
  return %t : i32
}

func.func @endless_recursion(%t: i32) -> i32 {
  // FAULT: 'func.call' nests calls deeper than the limit of 1024
  %r = call @endless_recursion(%t) : (i32) -> i32
  return %r : i32
}

func.func @huge_private_memory(%t: i32) -> i32 {
  %im1 = arith.constant -1 : index
  // FAULT: 'memref.alloca' needs more than the limit of 512 KiB of private memory
  %own = memref.alloca(%im1) : memref<?xi32>
  return %t : i32
}
