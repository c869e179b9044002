module {
  gpu.module @kernels {
    func.func @offset(%arg0: !warp.lanes<all>, %arg1: i32 {warp.uniform = "block"}) -> (i32 {warp.uniform}) {
      %0 = warp.size %arg0 : !warp.lanes<all>
      %1 = arith.addi %0, %arg1 : i32
      %2 = warp.assume_uniform %arg0, %1 : !warp.lanes<all>, i32
      return %2 : i32
    }
    gpu.func @every_op(%arg0: memref<64xi32>, %arg1: memref<?x64xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
      %0 = warp.entry : !warp.lanes<all>
      %thread_id_x = gpu.thread_id  x
      %1 = memref.load %arg0[%thread_id_x] : memref<64xi32>
      %2 = arith.sitofp %1 : i32 to f32
      %3 = arith.index_cast %thread_id_x : index to i32
      %c0_i32 = arith.constant 0 : i32
      %c2_i32 = arith.constant 2 : i32
      %c3_i32 = arith.constant 3 : i32
      %4 = arith.cmpi sgt, %1, %c0_i32 : i32
      %5 = warp.tile %0 : !warp.lanes<all> -> !warp.tile<8>
      %6 = warp.shuffle xor %0, %1, %c3_i32 : !warp.lanes<all>, i32
      %c0 = arith.constant 0 : index
      memref.store %6, %arg1[%c0, %thread_id_x] : memref<?x64xi32>
      %7 = warp.shuffle up %0, %1, %c3_i32 : !warp.lanes<all>, i32
      %c1 = arith.constant 1 : index
      memref.store %7, %arg1[%c1, %thread_id_x] : memref<?x64xi32>
      %8 = warp.shuffle down %0, %1, %c3_i32 : !warp.lanes<all>, i32
      %c2 = arith.constant 2 : index
      memref.store %8, %arg1[%c2, %thread_id_x] : memref<?x64xi32>
      %9 = warp.shuffle idx %0, %1, %c3_i32 : !warp.lanes<all>, i32
      %c3 = arith.constant 3 : index
      memref.store %9, %arg1[%c3, %thread_id_x] : memref<?x64xi32>
      %10 = warp.shuffle rotate %0, %1, %c3_i32 : !warp.lanes<all>, i32
      %c4 = arith.constant 4 : index
      memref.store %10, %arg1[%c4, %thread_id_x] : memref<?x64xi32>
      %11 = warp.shuffle down %5, %1, %c3_i32 or %3 : !warp.tile<8>, i32
      %c5 = arith.constant 5 : index
      memref.store %11, %arg1[%c5, %thread_id_x] : memref<?x64xi32>
      %12 = warp.broadcast %5, %1 : !warp.tile<8>, i32
      %c6 = arith.constant 6 : index
      memref.store %12, %arg1[%c6, %thread_id_x] : memref<?x64xi32>
      %13 = func.call @offset(%0, %c3_i32) : (!warp.lanes<all>, i32) -> i32
      %c7 = arith.constant 7 : index
      memref.store %13, %arg1[%c7, %thread_id_x] : memref<?x64xi32>
      %14 = warp.reduce add %5, %1 : !warp.tile<8>, i32
      %c8 = arith.constant 8 : index
      memref.store %14, %arg1[%c8, %thread_id_x] : memref<?x64xi32>
      %15 = warp.reduce mul %5, %1 : !warp.tile<8>, i32
      %c9 = arith.constant 9 : index
      memref.store %15, %arg1[%c9, %thread_id_x] : memref<?x64xi32>
      %16 = warp.reduce minui %5, %1 : !warp.tile<8>, i32
      %c10 = arith.constant 10 : index
      memref.store %16, %arg1[%c10, %thread_id_x] : memref<?x64xi32>
      %17 = warp.reduce minsi %5, %1 : !warp.tile<8>, i32
      %c11 = arith.constant 11 : index
      memref.store %17, %arg1[%c11, %thread_id_x] : memref<?x64xi32>
      %18 = warp.reduce maxui %5, %1 : !warp.tile<8>, i32
      %c12 = arith.constant 12 : index
      memref.store %18, %arg1[%c12, %thread_id_x] : memref<?x64xi32>
      %19 = warp.reduce maxsi %5, %1 : !warp.tile<8>, i32
      %c13 = arith.constant 13 : index
      memref.store %19, %arg1[%c13, %thread_id_x] : memref<?x64xi32>
      %20 = warp.reduce and %5, %1 : !warp.tile<8>, i32
      %c14 = arith.constant 14 : index
      memref.store %20, %arg1[%c14, %thread_id_x] : memref<?x64xi32>
      %21 = warp.reduce or %5, %1 : !warp.tile<8>, i32
      %c15 = arith.constant 15 : index
      memref.store %21, %arg1[%c15, %thread_id_x] : memref<?x64xi32>
      %22 = warp.reduce xor %5, %1 : !warp.tile<8>, i32
      %c16 = arith.constant 16 : index
      memref.store %22, %arg1[%c16, %thread_id_x] : memref<?x64xi32>
      %23 = warp.reduce minnumf %5, %2 : !warp.tile<8>, f32
      %24 = arith.fptosi %23 : f32 to i32
      %c17 = arith.constant 17 : index
      memref.store %24, %arg1[%c17, %thread_id_x] : memref<?x64xi32>
      %25 = warp.reduce maxnumf %5, %2 : !warp.tile<8>, f32
      %26 = arith.fptosi %25 : f32 to i32
      %c18 = arith.constant 18 : index
      memref.store %26, %arg1[%c18, %thread_id_x] : memref<?x64xi32>
      %27 = warp.reduce minimumf %5, %2 : !warp.tile<8>, f32
      %28 = arith.fptosi %27 : f32 to i32
      %c19 = arith.constant 19 : index
      memref.store %28, %arg1[%c19, %thread_id_x] : memref<?x64xi32>
      %29 = warp.reduce maximumf %5, %2 : !warp.tile<8>, f32
      %30 = arith.fptosi %29 : f32 to i32
      %c20 = arith.constant 20 : index
      memref.store %30, %arg1[%c20, %thread_id_x] : memref<?x64xi32>
      %31 = warp.reduce add %0, %2 fastmath<reassoc> : !warp.lanes<all>, f32
      %32 = arith.fptosi %31 : f32 to i32
      %c21 = arith.constant 21 : index
      memref.store %32, %arg1[%c21, %thread_id_x] : memref<?x64xi32>
      %33 = warp.reduce %0, %1 heads %4 : !warp.lanes<all>, i32 {
      ^bb0(%arg2: i32, %arg3: i32):
        warp.yield %arg3 : i32
      }
      %c22 = arith.constant 22 : index
      memref.store %33, %arg1[%c22, %thread_id_x] : memref<?x64xi32>
      %34 = warp.scan inclusive add %0, %1 heads %4 : !warp.lanes<all>, i32
      %c23 = arith.constant 23 : index
      memref.store %34, %arg1[%c23, %thread_id_x] : memref<?x64xi32>
      %35:2 = warp.scan exclusive add %0, %1 init %c3_i32 with_total : !warp.lanes<all>, i32
      %c24 = arith.constant 24 : index
      memref.store %35#0, %arg1[%c24, %thread_id_x] : memref<?x64xi32>
      %c25 = arith.constant 25 : index
      memref.store %35#1, %arg1[%c25, %thread_id_x] : memref<?x64xi32>
      %sortedKey, %sortedValues = warp.sort slt %5, %1, %3 : !warp.tile<8>, i32, i32
      %c26 = arith.constant 26 : index
      memref.store %sortedValues, %arg1[%c26, %thread_id_x] : memref<?x64xi32>
      %sortedKey_0, %sortedValues_1 = warp.sort sgt %5, %1, %3 : !warp.tile<8>, i32, i32
      %c27 = arith.constant 27 : index
      memref.store %sortedValues_1, %arg1[%c27, %thread_id_x] : memref<?x64xi32>
      %sortedKey_2, %sortedValues_3 = warp.sort ult %5, %1, %3 : !warp.tile<8>, i32, i32
      %c28 = arith.constant 28 : index
      memref.store %sortedValues_3, %arg1[%c28, %thread_id_x] : memref<?x64xi32>
      %sortedKey_4, %sortedValues_5 = warp.sort ugt %5, %1, %3 : !warp.tile<8>, i32, i32
      %c29 = arith.constant 29 : index
      memref.store %sortedValues_5, %arg1[%c29, %thread_id_x] : memref<?x64xi32>
      %sortedKey_6, %sortedValues_7 = warp.sort olt %5, %2, %3 : !warp.tile<8>, f32, i32
      %c30 = arith.constant 30 : index
      memref.store %sortedValues_7, %arg1[%c30, %thread_id_x] : memref<?x64xi32>
      %sortedKey_8, %sortedValues_9 = warp.sort ogt %5, %2, %3 : !warp.tile<8>, f32, i32
      %c31 = arith.constant 31 : index
      memref.store %sortedValues_9, %arg1[%c31, %thread_id_x] : memref<?x64xi32>
      %36 = warp.tile %5 : !warp.tile<8> -> !warp.tile<2>
      %37 = warp.vote all %36, %4 : !warp.tile<2>
      %38 = arith.extui %37 : i1 to i32
      %c32 = arith.constant 32 : index
      memref.store %38, %arg1[%c32, %thread_id_x] : memref<?x64xi32>
      %39 = warp.vote any %36, %4 : !warp.tile<2>
      %40 = arith.extui %39 : i1 to i32
      %c33 = arith.constant 33 : index
      memref.store %40, %arg1[%c33, %thread_id_x] : memref<?x64xi32>
      %41 = warp.ballot %5, %4 : !warp.tile<8>
      %42 = warp.match %5, %1 : !warp.tile<8>, i32
      %43 = warp.mask.bits %41
      %44 = arith.trunci %43 : i64 to i32
      %c34 = arith.constant 34 : index
      memref.store %44, %arg1[%c34, %thread_id_x] : memref<?x64xi32>
      %45 = warp.mask.first %42
      %c35 = arith.constant 35 : index
      memref.store %45, %arg1[%c35, %thread_id_x] : memref<?x64xi32>
      %46 = warp.mask.test %41, %c3_i32
      %47 = arith.extui %46 : i1 to i32
      %c36 = arith.constant 36 : index
      memref.store %47, %arg1[%c36, %thread_id_x] : memref<?x64xi32>
      %48 = warp.mask.count_below %41, %c3_i32
      %c37 = arith.constant 37 : index
      memref.store %48, %arg1[%c37, %thread_id_x] : memref<?x64xi32>
      %49 = warp.mask.and %41, %42
      %50 = warp.mask.count %49
      %c38 = arith.constant 38 : index
      memref.store %50, %arg1[%c38, %thread_id_x] : memref<?x64xi32>
      %51 = warp.mask.or %41, %42
      %52 = warp.mask.count %51
      %c39 = arith.constant 39 : index
      memref.store %52, %arg1[%c39, %thread_id_x] : memref<?x64xi32>
      %53 = warp.mask.xor %41, %42
      %54 = warp.mask.count %53
      %c40 = arith.constant 40 : index
      memref.store %54, %arg1[%c40, %thread_id_x] : memref<?x64xi32>
      %55 = warp.mask.and_not %41, %42
      %56 = warp.mask.count %55
      %c41 = arith.constant 41 : index
      memref.store %56, %arg1[%c41, %thread_id_x] : memref<?x64xi32>
      %57 = warp.group %0 by %1 : !warp.lanes<all>, i32
      %58 = warp.rank %57 : !warp.lanes<dyn>
      %c42 = arith.constant 42 : index
      memref.store %58, %arg1[%c42, %thread_id_x] : memref<?x64xi32>
      %59 = warp.size %57 : !warp.lanes<dyn>
      %c43 = arith.constant 43 : index
      memref.store %59, %arg1[%c43, %thread_id_x] : memref<?x64xi32>
      %60 = warp.elect %57 : !warp.lanes<dyn>
      %61 = arith.extui %60 : i1 to i32
      %c44 = arith.constant 44 : index
      memref.store %61, %arg1[%c44, %thread_id_x] : memref<?x64xi32>
      %62 = warp.erase %5 : !warp.tile<8> -> !warp.lanes<dyn>
      %63 = warp.ascribe %62 : !warp.lanes<dyn> -> !warp.tile<8>
      warp.sync %63 : !warp.tile<8>
      %64 = warp.rank %63 : !warp.tile<8>
      %c45 = arith.constant 45 : index
      memref.store %64, %arg1[%c45, %thread_id_x] : memref<?x64xi32>
      %inside, %outside = warp.diverge %0 by even : !warp.lanes<all>
      %65 = warp.on %inside : !warp.lanes<even> -> i32 {
        %73 = warp.shuffle xor %inside, %1, %c2_i32 within : !warp.lanes<even>, i32
        warp.yield %73 : i32
      }
      %result, %values = warp.merge %inside(%65), %outside(%3) : !warp.lanes<even>, !warp.lanes<odd> -> i32
      %c46 = arith.constant 46 : index
      memref.store %values, %arg1[%c46, %thread_id_x] : memref<?x64xi32>
      %inside_10, %outside_11 = warp.diverge %0 if %4 : !warp.lanes<all>
      %66 = warp.on %inside_10 : !warp.lanes<dyn> -> i32 {
        %73 = warp.reduce add %inside_10, %1 : !warp.lanes<dyn>, i32
        warp.yield %73 : i32
      }
      %result_12, %values_13 = warp.merge %inside_10(%66), %outside_11(%1) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
      %c47 = arith.constant 47 : index
      memref.store %values_13, %arg1[%c47, %thread_id_x] : memref<?x64xi32>
      %inside_14, %outside_15 = warp.diverge %5 by %41 : !warp.tile<8>
      %67 = warp.on %inside_14 : !warp.lanes<dyn> -> i32 {
        %73 = warp.reduce add %inside_14, %1 : !warp.lanes<dyn>, i32
        warp.yield %73 : i32
      }
      %result_16, %values_17 = warp.merge %inside_14(%67), %outside_15(%1) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
      %c48 = arith.constant 48 : index
      memref.store %values_17, %arg1[%c48, %thread_id_x] : memref<?x64xi32>
      %68 = warp.block.reduce add %0, %1 : !warp.lanes<all>, i32
      %c49 = arith.constant 49 : index
      memref.store %68, %arg1[%c49, %thread_id_x] : memref<?x64xi32>
      %69 = warp.block.scan inclusive add %0, %1 : !warp.lanes<all>, i32
      %c50 = arith.constant 50 : index
      memref.store %69, %arg1[%c50, %thread_id_x] : memref<?x64xi32>
      %70 = warp.block.broadcast %0, %1 : !warp.lanes<all>, i32
      %c51 = arith.constant 51 : index
      memref.store %70, %arg1[%c51, %thread_id_x] : memref<?x64xi32>
      %71 = warp.block.vote any %0, %4 : !warp.lanes<all>
      %72 = arith.extui %71 : i1 to i32
      %c52 = arith.constant 52 : index
      memref.store %72, %arg1[%c52, %thread_id_x] : memref<?x64xi32>
      gpu.return
    }
  }
}

