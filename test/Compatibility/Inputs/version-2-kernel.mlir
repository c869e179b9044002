module {
  gpu.module @kernels attributes {warp.compile} {
    func.func @offset(%arg0: !warp.lanes<all>, %arg1: i32 {warp.uniform = "block"}) -> (i32 {warp.uniform}) {
      %size = warp.size %arg0 : !warp.lanes<all>
      %0 = arith.addi %size, %arg1 : i32
      %1 = warp.assume_uniform %arg0, %0 : !warp.lanes<all>, i32
      return %1 : i32
    }
    gpu.func @every_op(%arg0: memref<64xi32>, %arg1: memref<?x64xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
      %all = warp.entry : !warp.lanes<all>
      %thread_id_x = gpu.thread_id  x
      %0 = memref.load %arg0[%thread_id_x] : memref<64xi32>
      %1 = arith.sitofp %0 : i32 to f32
      %2 = arith.index_cast %thread_id_x : index to i32
      %c0_i32 = arith.constant 0 : i32
      %c2_i32 = arith.constant 2 : i32
      %c3_i32 = arith.constant 3 : i32
      %3 = arith.cmpi sgt, %0, %c0_i32 : i32
      %tile = warp.tile %all : !warp.lanes<all> -> !warp.tile<8>
      %4 = warp.shuffle xor %all, %0, %c3_i32 : !warp.lanes<all>, i32
      %c0 = arith.constant 0 : index
      memref.store %4, %arg1[%c0, %thread_id_x] : memref<?x64xi32>
      %5 = warp.shuffle up %all, %0, %c3_i32 : !warp.lanes<all>, i32
      %c1 = arith.constant 1 : index
      memref.store %5, %arg1[%c1, %thread_id_x] : memref<?x64xi32>
      %6 = warp.shuffle down %all, %0, %c3_i32 : !warp.lanes<all>, i32
      %c2 = arith.constant 2 : index
      memref.store %6, %arg1[%c2, %thread_id_x] : memref<?x64xi32>
      %7 = warp.shuffle idx %all, %0, %c3_i32 : !warp.lanes<all>, i32
      %c3 = arith.constant 3 : index
      memref.store %7, %arg1[%c3, %thread_id_x] : memref<?x64xi32>
      %8 = warp.shuffle rotate %all, %0, %c3_i32 : !warp.lanes<all>, i32
      %c4 = arith.constant 4 : index
      memref.store %8, %arg1[%c4, %thread_id_x] : memref<?x64xi32>
      %9 = warp.shuffle down %tile, %0, %c3_i32 or %2 : !warp.tile<8>, i32
      %c5 = arith.constant 5 : index
      memref.store %9, %arg1[%c5, %thread_id_x] : memref<?x64xi32>
      %10 = warp.broadcast %tile, %0 : !warp.tile<8>, i32
      %c6 = arith.constant 6 : index
      memref.store %10, %arg1[%c6, %thread_id_x] : memref<?x64xi32>
      %11 = func.call @offset(%all, %c3_i32) : (!warp.lanes<all>, i32) -> i32
      %c7 = arith.constant 7 : index
      memref.store %11, %arg1[%c7, %thread_id_x] : memref<?x64xi32>
      %12 = warp.reduce add %tile, %0 : !warp.tile<8>, i32
      %c8 = arith.constant 8 : index
      memref.store %12, %arg1[%c8, %thread_id_x] : memref<?x64xi32>
      %13 = warp.reduce mul %tile, %0 : !warp.tile<8>, i32
      %c9 = arith.constant 9 : index
      memref.store %13, %arg1[%c9, %thread_id_x] : memref<?x64xi32>
      %14 = warp.reduce minui %tile, %0 : !warp.tile<8>, i32
      %c10 = arith.constant 10 : index
      memref.store %14, %arg1[%c10, %thread_id_x] : memref<?x64xi32>
      %15 = warp.reduce minsi %tile, %0 : !warp.tile<8>, i32
      %c11 = arith.constant 11 : index
      memref.store %15, %arg1[%c11, %thread_id_x] : memref<?x64xi32>
      %16 = warp.reduce maxui %tile, %0 : !warp.tile<8>, i32
      %c12 = arith.constant 12 : index
      memref.store %16, %arg1[%c12, %thread_id_x] : memref<?x64xi32>
      %17 = warp.reduce maxsi %tile, %0 : !warp.tile<8>, i32
      %c13 = arith.constant 13 : index
      memref.store %17, %arg1[%c13, %thread_id_x] : memref<?x64xi32>
      %18 = warp.reduce and %tile, %0 : !warp.tile<8>, i32
      %c14 = arith.constant 14 : index
      memref.store %18, %arg1[%c14, %thread_id_x] : memref<?x64xi32>
      %19 = warp.reduce or %tile, %0 : !warp.tile<8>, i32
      %c15 = arith.constant 15 : index
      memref.store %19, %arg1[%c15, %thread_id_x] : memref<?x64xi32>
      %20 = warp.reduce xor %tile, %0 : !warp.tile<8>, i32
      %c16 = arith.constant 16 : index
      memref.store %20, %arg1[%c16, %thread_id_x] : memref<?x64xi32>
      %21 = warp.reduce minnumf %tile, %1 : !warp.tile<8>, f32
      %22 = arith.fptosi %21 : f32 to i32
      %c17 = arith.constant 17 : index
      memref.store %22, %arg1[%c17, %thread_id_x] : memref<?x64xi32>
      %23 = warp.reduce maxnumf %tile, %1 : !warp.tile<8>, f32
      %24 = arith.fptosi %23 : f32 to i32
      %c18 = arith.constant 18 : index
      memref.store %24, %arg1[%c18, %thread_id_x] : memref<?x64xi32>
      %25 = warp.reduce minimumf %tile, %1 : !warp.tile<8>, f32
      %26 = arith.fptosi %25 : f32 to i32
      %c19 = arith.constant 19 : index
      memref.store %26, %arg1[%c19, %thread_id_x] : memref<?x64xi32>
      %27 = warp.reduce maximumf %tile, %1 : !warp.tile<8>, f32
      %28 = arith.fptosi %27 : f32 to i32
      %c20 = arith.constant 20 : index
      memref.store %28, %arg1[%c20, %thread_id_x] : memref<?x64xi32>
      %29 = warp.reduce add %all, %1 fastmath<reassoc> : !warp.lanes<all>, f32
      %30 = arith.fptosi %29 : f32 to i32
      %c21 = arith.constant 21 : index
      memref.store %30, %arg1[%c21, %thread_id_x] : memref<?x64xi32>
      %31 = warp.reduce %all, %0 heads %3 : !warp.lanes<all>, i32 {
      ^bb0(%arg2: i32, %arg3: i32):
        warp.yield %arg3 : i32
      }
      %c22 = arith.constant 22 : index
      memref.store %31, %arg1[%c22, %thread_id_x] : memref<?x64xi32>
      %32 = warp.scan inclusive add %all, %0 heads %3 : !warp.lanes<all>, i32
      %c23 = arith.constant 23 : index
      memref.store %32, %arg1[%c23, %thread_id_x] : memref<?x64xi32>
      %33:2 = warp.scan exclusive add %all, %0 init %c3_i32 with_total : !warp.lanes<all>, i32
      %c24 = arith.constant 24 : index
      memref.store %33#0, %arg1[%c24, %thread_id_x] : memref<?x64xi32>
      %c25 = arith.constant 25 : index
      memref.store %33#1, %arg1[%c25, %thread_id_x] : memref<?x64xi32>
      %sortedKey, %sortedValues = warp.sort slt %tile, %0, %2 : !warp.tile<8>, i32, i32
      %c26 = arith.constant 26 : index
      memref.store %sortedValues, %arg1[%c26, %thread_id_x] : memref<?x64xi32>
      %sortedKey_0, %sortedValues_1 = warp.sort sgt %tile, %0, %2 : !warp.tile<8>, i32, i32
      %c27 = arith.constant 27 : index
      memref.store %sortedValues_1, %arg1[%c27, %thread_id_x] : memref<?x64xi32>
      %sortedKey_2, %sortedValues_3 = warp.sort ult %tile, %0, %2 : !warp.tile<8>, i32, i32
      %c28 = arith.constant 28 : index
      memref.store %sortedValues_3, %arg1[%c28, %thread_id_x] : memref<?x64xi32>
      %sortedKey_4, %sortedValues_5 = warp.sort ugt %tile, %0, %2 : !warp.tile<8>, i32, i32
      %c29 = arith.constant 29 : index
      memref.store %sortedValues_5, %arg1[%c29, %thread_id_x] : memref<?x64xi32>
      %sortedKey_6, %sortedValues_7 = warp.sort olt %tile, %1, %2 : !warp.tile<8>, f32, i32
      %c30 = arith.constant 30 : index
      memref.store %sortedValues_7, %arg1[%c30, %thread_id_x] : memref<?x64xi32>
      %sortedKey_8, %sortedValues_9 = warp.sort ogt %tile, %1, %2 : !warp.tile<8>, f32, i32
      %c31 = arith.constant 31 : index
      memref.store %sortedValues_9, %arg1[%c31, %thread_id_x] : memref<?x64xi32>
      %tile_10 = warp.tile %tile : !warp.tile<8> -> !warp.tile<2>
      %34 = warp.vote all %tile_10, %3 : !warp.tile<2>
      %35 = arith.extui %34 : i1 to i32
      %c32 = arith.constant 32 : index
      memref.store %35, %arg1[%c32, %thread_id_x] : memref<?x64xi32>
      %36 = warp.vote any %tile_10, %3 : !warp.tile<2>
      %37 = arith.extui %36 : i1 to i32
      %c33 = arith.constant 33 : index
      memref.store %37, %arg1[%c33, %thread_id_x] : memref<?x64xi32>
      %ballot = warp.ballot %tile, %3 : !warp.tile<8>
      %peers = warp.match %tile, %0 : !warp.tile<8>, i32
      %38 = warp.mask.bits %ballot
      %39 = arith.trunci %38 : i64 to i32
      %c34 = arith.constant 34 : index
      memref.store %39, %arg1[%c34, %thread_id_x] : memref<?x64xi32>
      %40 = warp.mask.first %peers
      %c35 = arith.constant 35 : index
      memref.store %40, %arg1[%c35, %thread_id_x] : memref<?x64xi32>
      %41 = warp.mask.test %ballot, %c3_i32
      %42 = arith.extui %41 : i1 to i32
      %c36 = arith.constant 36 : index
      memref.store %42, %arg1[%c36, %thread_id_x] : memref<?x64xi32>
      %43 = warp.mask.count_below %ballot, %c3_i32
      %c37 = arith.constant 37 : index
      memref.store %43, %arg1[%c37, %thread_id_x] : memref<?x64xi32>
      %44 = warp.mask.and %ballot, %peers
      %45 = warp.mask.count %44
      %c38 = arith.constant 38 : index
      memref.store %45, %arg1[%c38, %thread_id_x] : memref<?x64xi32>
      %46 = warp.mask.or %ballot, %peers
      %47 = warp.mask.count %46
      %c39 = arith.constant 39 : index
      memref.store %47, %arg1[%c39, %thread_id_x] : memref<?x64xi32>
      %48 = warp.mask.xor %ballot, %peers
      %49 = warp.mask.count %48
      %c40 = arith.constant 40 : index
      memref.store %49, %arg1[%c40, %thread_id_x] : memref<?x64xi32>
      %50 = warp.mask.and_not %ballot, %peers
      %51 = warp.mask.count %50
      %c41 = arith.constant 41 : index
      memref.store %51, %arg1[%c41, %thread_id_x] : memref<?x64xi32>
      %group = warp.group %all by %0 : !warp.lanes<all>, i32
      %rank = warp.rank %group : !warp.lanes<dyn>
      %c42 = arith.constant 42 : index
      memref.store %rank, %arg1[%c42, %thread_id_x] : memref<?x64xi32>
      %size = warp.size %group : !warp.lanes<dyn>
      %c43 = arith.constant 43 : index
      memref.store %size, %arg1[%c43, %thread_id_x] : memref<?x64xi32>
      %leader = warp.elect %group : !warp.lanes<dyn>
      %52 = arith.extui %leader : i1 to i32
      %c44 = arith.constant 44 : index
      memref.store %52, %arg1[%c44, %thread_id_x] : memref<?x64xi32>
      %lanes = warp.erase %tile : !warp.tile<8> -> !warp.lanes<dyn>
      %tile_11 = warp.ascribe %lanes : !warp.lanes<dyn> -> !warp.tile<8>
      warp.sync %tile_11 : !warp.tile<8>
      %rank_12 = warp.rank %tile_11 : !warp.tile<8>
      %c45 = arith.constant 45 : index
      memref.store %rank_12, %arg1[%c45, %thread_id_x] : memref<?x64xi32>
      %even, %odd = warp.diverge %all by even : !warp.lanes<all>
      %53 = warp.on %even : !warp.lanes<even> -> i32 {
        %61 = warp.shuffle xor %even, %0, %c2_i32 within : !warp.lanes<even>, i32
        warp.yield %61 : i32
      }
      %all_13, %merged = warp.merge %even(%53), %odd(%2) : !warp.lanes<even>, !warp.lanes<odd> -> i32
      %c46 = arith.constant 46 : index
      memref.store %merged, %arg1[%c46, %thread_id_x] : memref<?x64xi32>
      %inside, %outside = warp.diverge %all if %3 : !warp.lanes<all>
      %54 = warp.on %inside : !warp.lanes<dyn> -> i32 {
        %61 = warp.reduce add %inside, %0 : !warp.lanes<dyn>, i32
        warp.yield %61 : i32
      }
      %all_14, %merged_15 = warp.merge %inside(%54), %outside(%0) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
      %c47 = arith.constant 47 : index
      memref.store %merged_15, %arg1[%c47, %thread_id_x] : memref<?x64xi32>
      %inside_16, %outside_17 = warp.diverge %tile by %ballot : !warp.tile<8>
      %55 = warp.on %inside_16 : !warp.lanes<dyn> -> i32 {
        %61 = warp.reduce add %inside_16, %0 : !warp.lanes<dyn>, i32
        warp.yield %61 : i32
      }
      %tile_18, %merged_19 = warp.merge %inside_16(%55), %outside_17(%0) : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
      %c48 = arith.constant 48 : index
      memref.store %merged_19, %arg1[%c48, %thread_id_x] : memref<?x64xi32>
      %56 = warp.block.reduce add %all, %0 : !warp.lanes<all>, i32
      %c49 = arith.constant 49 : index
      memref.store %56, %arg1[%c49, %thread_id_x] : memref<?x64xi32>
      %57 = warp.block.scan inclusive add %all, %0 : !warp.lanes<all>, i32
      %c50 = arith.constant 50 : index
      memref.store %57, %arg1[%c50, %thread_id_x] : memref<?x64xi32>
      %58 = warp.block.broadcast %all, %0 : !warp.lanes<all>, i32
      %c51 = arith.constant 51 : index
      memref.store %58, %arg1[%c51, %thread_id_x] : memref<?x64xi32>
      %59 = warp.block.vote any %all, %3 : !warp.lanes<all>
      %60 = arith.extui %59 : i1 to i32
      %c52 = arith.constant 52 : index
      memref.store %60, %arg1[%c52, %thread_id_x] : memref<?x64xi32>
      gpu.return
    }
  }
}

