// RUN: %python %S/Inputs/run_cases.py %s 36 32 64

// The element of %v at the thread's number, modulo 6.
func.func private @pick(%v: vector<2x3xi32>) -> i32 {
  %c6 = arith.constant 6 : index
  %tid = gpu.thread_id x
  %at = arith.remui %tid, %c6 : index
  %flat = vector.shape_cast %v : vector<2x3xi32> to vector<6xi32>
  %r = vector.extract %flat[%at] : i32 from vector<6xi32>
  return %r : i32
}

func.func @stretch(%t: i32) -> i32 {
  // EXPECT: [1, 1, 1, 2, 2, 2][t % 6]
  %column = arith.constant dense<[[1], [2]]> : vector<2x1xi32>
  %v = vector.broadcast %column : vector<2x1xi32> to vector<2x3xi32>
  %r = call @pick(%v) : (vector<2x3xi32>) -> i32
  return %r : i32
}

func.func @transpose(%t: i32) -> i32 {
  // EXPECT: [1, 3, 5, 2, 4, 6][t % 6]
  %tall = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : vector<3x2xi32>
  %v = vector.transpose %tall, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  %r = call @pick(%v) : (vector<2x3xi32>) -> i32
  return %r : i32
}

func.func @insert_row(%t: i32) -> i32 {
  // EXPECT: t % 3 if t % 6 // 3 == t % 2 else 9
  %i2 = arith.constant 2 : index
  %tid = gpu.thread_id x
  %nines = arith.constant dense<9> : vector<2x3xi32>
  %steps = vector.step : vector<3xindex>
  %row = arith.index_cast %steps : vector<3xindex> to vector<3xi32>
  %at = arith.remui %tid, %i2 : index
  %v = vector.insert %row, %nines[%at] : vector<3xi32> into vector<2x3xi32>
  %r = call @pick(%v) : (vector<2x3xi32>) -> i32
  return %r : i32
}

func.func @shuffle_rows(%t: i32) -> i32 {
  // EXPECT: [7, 8, 9, 1, 2, 3][t % 6]
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %b = arith.constant dense<[[7, 8, 9]]> : vector<1x3xi32>
  %v = vector.shuffle %a, %b [2, 0] : vector<2x3xi32>, vector<1x3xi32>
  %r = call @pick(%v) : (vector<2x3xi32>) -> i32
  return %r : i32
}

func.func @slices(%t: i32) -> i32 {
  // EXPECT: [5, 6, 3, 4, 5, 6][t % 6]
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %part = vector.extract_strided_slice %a {offsets = [1, 1], sizes = [1, 2], strides = [1, 1]}
      : vector<2x3xi32> to vector<1x2xi32>
  %v = vector.insert_strided_slice %part, %a {offsets = [0, 0], strides = [1, 1]}
      : vector<1x2xi32> into vector<2x3xi32>
  %r = call @pick(%v) : (vector<2x3xi32>) -> i32
  return %r : i32
}

func.func @bitcast(%t: i32) -> i32 {
  // EXPECT: [0x11112222, 0x33334444, 0x55556666][t % 3]
  %odd = arith.constant dense<[[0x444411112222, 0x555566663333]]> : vector<1x2xi48>
  %row = vector.bitcast %odd : vector<1x2xi48> to vector<1x3xi32>
  %v = vector.broadcast %row : vector<1x3xi32> to vector<2x3xi32>
  %r = call @pick(%v) : (vector<2x3xi32>) -> i32
  return %r : i32
}

func.func @fma(%t: i32) -> f32 {
  // EXPECT: float(t * t + t)
  %x = arith.uitofp %t : i32 to f32
  %v = vector.broadcast %x : f32 to vector<2xf32>
  %sums = vector.fma %v, %v, %v : vector<2xf32>
  %first, %r = vector.to_elements %sums : vector<2xf32>
  return %r : f32
}

func.func @llvm_constants(%t: i32) -> i32 {
  // EXPECT: 7
  %zeros = llvm.mlir.zero : !llvm.array<2 x i32>
  %pair = llvm.mlir.constant([1.5 : f32, 7 : i32]) : !llvm.struct<(f32, i32)>
  %a = llvm.extractvalue %zeros[1] : !llvm.array<2 x i32>
  %b = llvm.extractvalue %pair[1] : !llvm.struct<(f32, i32)>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
