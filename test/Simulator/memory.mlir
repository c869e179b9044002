// RUN: %python %S/Inputs/run_cases.py %s 48 32 64

memref.global "private" constant @table : memref<3x4xi32> =
    dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
memref.global "private" @counters : memref<2xi32> = dense<[0, 1]>

func.func @private(%t: i32) -> i32 {
  // EXPECT: 2 * t + 1
  %i1 = arith.constant 1 : index
  %i0 = arith.constant 0 : index
  %tid = gpu.thread_id x
  %size = arith.addi %tid, %i1 : index
  %own = memref.alloca(%size) : memref<?xi32>
  memref.store %t, %own[%tid] : memref<?xi32>
  %x = memref.load %own[%tid] : memref<?xi32>
  %dim = memref.dim %own, %i0 : memref<?xi32>
  %n = arith.index_cast %dim : index to i32
  %r = arith.addi %x, %n : i32
  return %r : i32
}

// Four of these together would be past a thread's limit.
func.func @each_round_frees_its_memory(%t: i32) -> i32 {
  // EXPECT: t
  %r = affine.for %round = 0 to 4 iter_args(%x = %t) -> i32 {
    %own = memref.alloca() : memref<40000xi32>
    affine.store %x, %own[%round] : memref<40000xi32>
    %back = affine.load %own[%round] : memref<40000xi32>
    affine.yield %back : i32
  }
  return %r : i32
}

func.func @column(%t: i32) -> i32 {
  // EXPECT: 20 + t % 4
  %i4 = arith.constant 4 : index
  %i1 = arith.constant 1 : index
  %tid = gpu.thread_id x
  %table = memref.get_global @table : memref<3x4xi32>
  %j = arith.remui %tid, %i4 : index
  %column = memref.subview %table[0, %j] [2, 1] [2, 1]
      : memref<3x4xi32> to memref<2xi32, strided<[8], offset: ?>>
  %r = memref.load %column[%i1] : memref<2xi32, strided<[8], offset: ?>>
  return %r : i32
}

func.func @reshape(%t: i32) -> i32 {
  // EXPECT: [12, 13, 20, 21, 22, 23][t % 6]
  %i6 = arith.constant 6 : index
  %i1 = arith.constant 1 : index
  %tid = gpu.thread_id x
  %table = memref.get_global @table : memref<3x4xi32>
  %flat = memref.collapse_shape %table [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  %rows = memref.expand_shape %flat [[0, 1]] output_shape [2, 6] : memref<12xi32> into memref<2x6xi32>
  %columns = memref.transpose %rows (i, j) -> (j, i)
      : memref<2x6xi32> to memref<6x2xi32, strided<[1, 6]>>
  %j = arith.remui %tid, %i6 : index
  %r = memref.load %columns[%j, %i1] : memref<6x2xi32, strided<[1, 6]>>
  return %r : i32
}

func.func @metadata(%t: i32) -> i32 {
  // EXPECT: 21
  %i1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %part = memref.subview %table[1, 1] [2, 2] [1, 1]
      : memref<3x4xi32> to memref<2x2xi32, strided<[4, 1], offset: 5>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %part
      : memref<2x2xi32, strided<[4, 1], offset: 5>> -> memref<i32>, index, index, index, index, index
  %column = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#0], strides: [%strides#0]
      : memref<i32> to memref<?xi32, strided<[?], offset: ?>>
  %r = memref.load %column[%i1] : memref<?xi32, strided<[?], offset: ?>>
  return %r : i32
}

func.func @bytes_are_little_endian(%t: i32) -> i8 {
  // EXPECT: t
  %i4 = arith.constant 4 : index
  %c8 = arith.constant 8 : i32
  %i1 = arith.constant 1 : index
  %i9 = arith.constant 9 : index
  %bytes = memref.alloca() : memref<16xi8>
  %words = memref.view %bytes[%i4][] : memref<16xi8> to memref<2xi32>
  %x = arith.shli %t, %c8 : i32
  memref.store %x, %words[%i1] : memref<2xi32>
  %any = memref.cast %bytes : memref<16xi8> to memref<?xi8>
  %r = memref.load %any[%i9] : memref<?xi8>
  return %r : i8
}

func.func @vectors(%t: i32) -> i32 {
  // EXPECT: 22
  %i1 = arith.constant 1 : index
  %i2 = arith.constant 2 : index
  %i5 = arith.constant 5 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %square = vector.load %table[%i1, %i1] : memref<3x4xi32>, vector<2x2xi32>
  %flat = vector.shape_cast %square : vector<2x2xi32> to vector<4xi32>
  %own = memref.alloca() : memref<6xi32>
  vector.store %flat, %own[%i2] : memref<6xi32>, vector<4xi32>
  %r = memref.load %own[%i5] : memref<6xi32>
  return %r : i32
}

func.func @vector_elements(%t: i32) -> i32 {
  // EXPECT: t
  %c7 = arith.constant 7 : i32
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %own = memref.alloca() : memref<2xvector<2xi32>>
  %v = vector.from_elements %c7, %t : vector<2xi32>
  %zeros = arith.constant dense<0> : vector<2xi32>
  memref.store %v, %own[%i0] : memref<2xvector<2xi32>>
  memref.store %zeros, %own[%i1] : memref<2xvector<2xi32>>
  %back = memref.load %own[%i0] : memref<2xvector<2xi32>>
  %r = vector.extract %back[1] : i32 from vector<2xi32>
  return %r : i32
}

func.func @masks_guard_the_edge(%t: i32) -> i32 {
  // EXPECT: t + 100
  %i0 = arith.constant 0 : index
  %own = memref.alloca() : memref<1xi32>
  %mask = arith.constant dense<[true, false]> : vector<2xi1>
  %v = vector.broadcast %t : i32 to vector<2xi32>
  %rest = arith.constant dense<100> : vector<2xi32>
  vector.maskedstore %own[%i0], %mask, %v : memref<1xi32>, vector<2xi1>, vector<2xi32>
  %back = vector.maskedload %own[%i0], %mask, %rest
      : memref<1xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  %r = vector.reduction <add>, %back : vector<2xi32> into i32
  return %r : i32
}

func.func @atomics_go_in_thread_order(%t: i32) -> i32 {
  // EXPECT: sum(range(t))
  %i0 = arith.constant 0 : index
  %counters = memref.get_global @counters : memref<2xi32>
  %r = memref.atomic_rmw addi %t, %counters[%i0] : (i32, memref<2xi32>) -> i32
  return %r : i32
}

func.func @generic_atomic(%t: i32) -> i32 {
  // EXPECT: 3**t % 101
  %i1 = arith.constant 1 : index
  %c3 = arith.constant 3 : i32
  %c101 = arith.constant 101 : i32
  %counters = memref.get_global @counters : memref<2xi32>
  %r = memref.generic_atomic_rmw %counters[%i1] : memref<2xi32> {
^bb0(%old: i32):
    %triple = arith.muli %old, %c3 : i32
    %new = arith.remui %triple, %c101 : i32
    memref.atomic_yield %new : i32
  }
  return %r : i32
}

func.func @rank_zero(%t: i32) -> i32 {
  // EXPECT: t
  %i0 = index.constant 0
  %own = memref.alloca() : memref<i32>
  %v = vector.broadcast %t : i32 to vector<i32>
  memref.alloca_scope {
    vector.store %v, %own[] : memref<i32>, vector<i32>
  }
  %square = memref.expand_shape %own [] output_shape [1, 1] : memref<i32> into memref<1x1xi32>
  %rank = memref.rank %own : memref<i32>
  %r = memref.load %square[%i0, %rank] : memref<1x1xi32>
  return %r : i32
}

func.func @integer_atomics(%t: i32) -> i32 {
  // EXPECT: [9, -36, 12, -3, -15, -3, 12, 12, -3, -3][t % 10]
  %own = memref.alloca() : memref<10xi32>
  %olds = arith.constant dense<12> : vector<10xi32>
  %x = arith.constant -3 : i32
  %steps = vector.step : vector<10xindex>
  %at:10 = vector.to_elements %steps : vector<10xindex>
  vector.store %olds, %own[%at#0] : memref<10xi32>, vector<10xi32>
  %0 = memref.atomic_rmw addi %x, %own[%at#0] : (i32, memref<10xi32>) -> i32
  %1 = memref.atomic_rmw muli %x, %own[%at#1] : (i32, memref<10xi32>) -> i32
  %2 = memref.atomic_rmw andi %x, %own[%at#2] : (i32, memref<10xi32>) -> i32
  %3 = memref.atomic_rmw ori %x, %own[%at#3] : (i32, memref<10xi32>) -> i32
  %4 = memref.atomic_rmw xori %x, %own[%at#4] : (i32, memref<10xi32>) -> i32
  %5 = memref.atomic_rmw mins %x, %own[%at#5] : (i32, memref<10xi32>) -> i32
  %6 = memref.atomic_rmw maxs %x, %own[%at#6] : (i32, memref<10xi32>) -> i32
  %7 = memref.atomic_rmw minu %x, %own[%at#7] : (i32, memref<10xi32>) -> i32
  %8 = memref.atomic_rmw maxu %x, %own[%at#8] : (i32, memref<10xi32>) -> i32
  %9 = memref.atomic_rmw assign %x, %own[%at#9] : (i32, memref<10xi32>) -> i32
  %tid = gpu.thread_id x
  %r = affine.load %own[%tid mod 10] : memref<10xi32>
  return %r : i32
}

func.func @float_atomics(%t: i32) -> f32 {
  // EXPECT: [-1.0, -6.0, -3.0, 2.0, -3.0, 2.0][t % 6]
  %own = memref.alloca() : memref<6xf32>
  %olds = arith.constant dense<2.0> : vector<6xf32>
  %x = arith.constant -3.0 : f32
  %steps = vector.step : vector<6xindex>
  %at:6 = vector.to_elements %steps : vector<6xindex>
  vector.store %olds, %own[%at#0] : memref<6xf32>, vector<6xf32>
  %0 = memref.atomic_rmw addf %x, %own[%at#0] : (f32, memref<6xf32>) -> f32
  %1 = memref.atomic_rmw mulf %x, %own[%at#1] : (f32, memref<6xf32>) -> f32
  %2 = memref.atomic_rmw minnumf %x, %own[%at#2] : (f32, memref<6xf32>) -> f32
  %3 = memref.atomic_rmw maxnumf %x, %own[%at#3] : (f32, memref<6xf32>) -> f32
  %4 = memref.atomic_rmw minimumf %x, %own[%at#4] : (f32, memref<6xf32>) -> f32
  %5 = memref.atomic_rmw maximumf %x, %own[%at#5] : (f32, memref<6xf32>) -> f32
  %tid = gpu.thread_id x
  %r = affine.load %own[%tid mod 6] : memref<6xf32>
  return %r : f32
}
