// The cases of docs/performance.md. In each, thread t of one block of 256 loads
// in[t] and stores its result to out[t]. A memref cannot hold structs, so pairs
// and records are stored as vectors of words.
!record = !llvm.struct<(i32, i32, f32, f32)>

gpu.module @collectives {
  gpu.func @copy(%in: memref<256xi32>, %out: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xi32>
    memref.store %v, %out[%t] : memref<256xi32>
    gpu.return
  }

  gpu.func @sum_i32(%in: memref<256xi32>, %out: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xi32>
    %r = warp.reduce add %w, %v : !warp.lanes<all>, i32
    memref.store %r, %out[%t] : memref<256xi32>
    gpu.return
  }

  gpu.func @sum_f32(%in: memref<256xf32>, %out: memref<256xf32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf32>
    %r = warp.reduce add %w, %v : !warp.lanes<all>, f32
    memref.store %r, %out[%t] : memref<256xf32>
    gpu.return
  }

  gpu.func @sum_f64(%in: memref<256xf64>, %out: memref<256xf64>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf64>
    %r = warp.reduce add %w, %v : !warp.lanes<all>, f64
    memref.store %r, %out[%t] : memref<256xf64>
    gpu.return
  }

  gpu.func @sum_i64(%in: memref<256xi64>, %out: memref<256xi64>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xi64>
    %r = warp.reduce add %w, %v : !warp.lanes<all>, i64
    memref.store %r, %out[%t] : memref<256xi64>
    gpu.return
  }

  gpu.func @sum_f16(%in: memref<256xf16>, %out: memref<256xf16>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf16>
    %r = warp.reduce add %w, %v : !warp.lanes<all>, f16
    memref.store %r, %out[%t] : memref<256xf16>
    gpu.return
  }

  gpu.func @max_f32(%in: memref<256xf32>, %out: memref<256xf32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf32>
    %r = warp.reduce maxnumf %w, %v : !warp.lanes<all>, f32
    memref.store %r, %out[%t] : memref<256xf32>
    gpu.return
  }

  gpu.func @argmax_f32(%in: memref<256xf32>, %out: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf32>
    %max = warp.reduce maxnumf %w, %v fastmath<nnan> : !warp.lanes<all>, f32
    %isMax = arith.cmpf oeq, %v, %max : f32
    %winners = warp.ballot %w, %isMax : !warp.lanes<all>
    %r = warp.mask.first %winners
    memref.store %r, %out[%t] : memref<256xi32>
    gpu.return
  }

  gpu.func @scan_i32(%in: memref<256xi32>, %out: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xi32>
    %r = warp.scan inclusive add %w, %v : !warp.lanes<all>, i32
    memref.store %r, %out[%t] : memref<256xi32>
    gpu.return
  }

  gpu.func @scan_f32(%in: memref<256xf32>, %out: memref<256xf32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf32>
    %r = warp.scan inclusive add %w, %v : !warp.lanes<all>, f32
    memref.store %r, %out[%t] : memref<256xf32>
    gpu.return
  }

  gpu.func @exscan_i32(%in: memref<256xi32>, %out: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xi32>
    %r = warp.scan exclusive add %w, %v : !warp.lanes<all>, i32
    memref.store %r, %out[%t] : memref<256xi32>
    gpu.return
  }

  gpu.func @tile8_f32(%in: memref<256xf32>, %out: memref<256xf32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf32>
    %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<8>
    %r = warp.reduce add %tile, %v : !warp.tile<8>, f32
    memref.store %r, %out[%t] : memref<256xf32>
    gpu.return
  }

  gpu.func @tile16_f32(%in: memref<256xf32>, %out: memref<256xf32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf32>
    %tile = warp.tile %w : !warp.lanes<all> -> !warp.tile<16>
    %r = warp.reduce add %tile, %v : !warp.tile<16>, f32
    memref.store %r, %out[%t] : memref<256xf32>
    gpu.return
  }

  gpu.func @subset_i32(%in: memref<256xi32>, %out: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xi32>
    %zero = arith.constant 0 : i32
    %positive = arith.cmpi sgt, %v, %zero : i32
    %yes, %no = warp.diverge %w if %positive : !warp.lanes<all>
    %sum = warp.on %yes : !warp.lanes<dyn> -> i32 {
      %s = warp.reduce add %yes, %v : !warp.lanes<dyn>, i32
      warp.yield %s : i32
    }
    %whole, %r = warp.merge %yes(%sum), %no(%v) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
    memref.store %r, %out[%t] : memref<256xi32>
    gpu.return
  }

  gpu.func @subset_f32(%in: memref<256xf32>, %out: memref<256xf32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xf32>
    %zero = arith.constant 0.0 : f32
    %positive = arith.cmpf ogt, %v, %zero : f32
    %yes, %no = warp.diverge %w if %positive : !warp.lanes<all>
    %sum = warp.on %yes : !warp.lanes<dyn> -> f32 {
      %s = warp.reduce add %yes, %v : !warp.lanes<dyn>, f32
      warp.yield %s : f32
    }
    %whole, %r = warp.merge %yes(%sum), %no(%v) : !warp.lanes<dyn>, !warp.lanes<dyn> -> f32
    memref.store %r, %out[%t] : memref<256xf32>
    gpu.return
  }

  gpu.func @labeled_f32(%in: memref<256xvector<2xi32>>, %out: memref<256xf32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xvector<2xi32>>
    %key, %bits = vector.to_elements %v : vector<2xi32>
    %x = arith.bitcast %bits : i32 to f32
    %peers = warp.group %w by %key : !warp.lanes<all>, i32
    %r = warp.reduce add %peers, %x : !warp.lanes<dyn>, f32
    memref.store %r, %out[%t] : memref<256xf32>
    gpu.return
  }

  gpu.func @segmented_i32(%in: memref<256xvector<2xi32>>, %out: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xvector<2xi32>>
    %flag, %x = vector.to_elements %v : vector<2xi32>
    %zero = arith.constant 0 : i32
    %isHead = arith.cmpi ne, %flag, %zero : i32
    %r = warp.reduce add %w, %x heads %isHead : !warp.lanes<all>, i32
    memref.store %r, %out[%t] : memref<256xi32>
    gpu.return
  }

  gpu.func @sort_i32(%in: memref<256xi32>, %out: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xi32>
    %r = warp.sort slt %w, %v : !warp.lanes<all>, i32
    memref.store %r, %out[%t] : memref<256xi32>
    gpu.return
  }

  gpu.func @sort_pairs(%in: memref<256xvector<2xi32>>, %out: memref<256xvector<2xi32>>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xvector<2xi32>>
    %key, %x = vector.to_elements %v : vector<2xi32>
    %sortedKey, %sortedX = warp.sort slt %w, %key, %x : !warp.lanes<all>, i32, i32
    %r = vector.from_elements %sortedKey, %sortedX : vector<2xi32>
    memref.store %r, %out[%t] : memref<256xvector<2xi32>>
    gpu.return
  }

  gpu.func @shuffle_struct(%in: memref<256xvector<4xi32>>, %out: memref<256xvector<4xi32>>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xvector<4xi32>>
    %a, %b, %cBits, %dBits = vector.to_elements %v : vector<4xi32>
    %c = arith.bitcast %cBits : i32 to f32
    %d = arith.bitcast %dBits : i32 to f32
    %s0 = llvm.mlir.poison : !record
    %s1 = llvm.insertvalue %a, %s0[0] : !record
    %s2 = llvm.insertvalue %b, %s1[1] : !record
    %s3 = llvm.insertvalue %c, %s2[2] : !record
    %mine = llvm.insertvalue %d, %s3[3] : !record
    %one = arith.constant 1 : i32
    %next = warp.shuffle down %w, %mine, %one : !warp.lanes<all>, !record
    %nextA = llvm.extractvalue %next[0] : !record
    %nextB = llvm.extractvalue %next[1] : !record
    %nextC = llvm.extractvalue %next[2] : !record
    %nextD = llvm.extractvalue %next[3] : !record
    %nextCBits = arith.bitcast %nextC : f32 to i32
    %nextDBits = arith.bitcast %nextD : f32 to i32
    %r = vector.from_elements %nextA, %nextB, %nextCBits, %nextDBits : vector<4xi32>
    memref.store %r, %out[%t] : memref<256xvector<4xi32>>
    gpu.return
  }

  gpu.func @sum_4xf32(%in: memref<256xvector<4xf32>>, %out: memref<256xvector<4xf32>>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xvector<4xf32>>
    %r = warp.reduce add %w, %v : !warp.lanes<all>, vector<4xf32>
    memref.store %r, %out[%t] : memref<256xvector<4xf32>>
    gpu.return
  }

  gpu.func @sum_8xf32(%in: memref<256xvector<8xf32>>, %out: memref<256xvector<8xf32>>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] {alignment = 16} : memref<256xvector<8xf32>>
    %r = warp.reduce add %w, %v : !warp.lanes<all>, vector<8xf32>
    memref.store %r, %out[%t] {alignment = 16} : memref<256xvector<8xf32>>
    gpu.return
  }

  gpu.func @compact(%in: memref<256xi32>, %out: memref<256xi32>, %count: memref<1xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<256xi32>
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %positive = arith.cmpi sgt, %v, %zero : i32
    scf.if %positive {
      %one = arith.constant 1 : i32
      %slot = memref.atomic_rmw addi %one, %count[%c0] : (i32, memref<1xi32>) -> i32
      %at = arith.index_castui %slot : i32 to index
      memref.store %v, %out[%at] : memref<256xi32>
    }
    gpu.return
  }
}
