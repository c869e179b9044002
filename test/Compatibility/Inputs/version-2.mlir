module {
  gpu.module @kernels {
    gpu.func @entry() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
      %all = warp.entry : !warp.lanes<all>
      gpu.return
    }
  }
  func.func @splits(%arg0: !warp.lanes<all, 32>, %arg1: i1, %arg2: !warp.mask, %arg3: i32) {
    %even, %odd = warp.diverge %arg0 by even : !warp.lanes<all, 32>
    %inside, %outside = warp.diverge %even by 0x55 : !warp.lanes<even, 32>
    %inside_0, %outside_1 = warp.diverge %odd if %arg1 : !warp.lanes<odd, 32>
    %inside_2, %outside_3 = warp.diverge %outside_1 by %arg2 : !warp.lanes<dyn, 32>
    %0 = warp.on %inside : !warp.lanes<0x55, 32> -> i32 {
      warp.yield %arg3 : i32
    }
    warp.on %inside_0 : !warp.lanes<dyn, 32> {
    }
    %lanes = warp.merge %inside_2, %outside_3 : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32>
    %odd_4 = warp.merge %lanes, %inside_0 : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32>
    %even_5, %merged = warp.merge %inside(%0), %outside(%arg3) : !warp.lanes<0x55, 32>, !warp.lanes<0x55555500, 32> -> i32
    %all = warp.merge %even_5, %odd_4 : !warp.lanes<even, 32>, !warp.lanes<odd, 32>
    return
  }
  func.func @views(%arg0: !warp.lanes<all, 64>, %arg1: i32) {
    %tile = warp.tile %arg0 : !warp.lanes<all, 64> -> !warp.tile<16>
    %all = warp.erase %arg0 : !warp.lanes<all, 64> -> !warp.lanes<all>
    %lanes = warp.erase %tile : !warp.tile<16> -> !warp.lanes<dyn>
    %tile_0 = warp.ascribe %lanes : !warp.lanes<dyn> -> !warp.tile<16>
    %group = warp.group %tile by %arg1 : !warp.tile<16>, i32
    %rank = warp.rank %group : !warp.lanes<dyn>
    %size = warp.size %tile : !warp.tile<16>
    return
  }
  func.func @moves(%arg0: !warp.lanes<all>, %arg1: i32, %arg2: f64, %arg3: i1, %arg4: !llvm.struct<(i32, struct<(f16, i8)>, f64)>) {
    %0 = warp.shuffle xor %arg0, %arg2, %arg1 : !warp.lanes<all>, f64
    %1 = warp.shuffle up %arg0, %arg2, %arg1 or %arg2 : !warp.lanes<all>, f64
    %2 = warp.shuffle down %arg0, %arg2, %arg1 within : !warp.lanes<all>, f64
    %3 = warp.shuffle idx %arg0, %arg4, %arg1 : !warp.lanes<all>, !llvm.struct<(i32, struct<(f16, i8)>, f64)>
    %4 = warp.shuffle rotate %arg0, %arg3, %arg1 : !warp.lanes<all>, i1
    %5 = warp.broadcast %arg0, %arg2 : !warp.lanes<all>, f64
    %6 = warp.assume_uniform %arg0, %arg1 : !warp.lanes<all>, i32
    %sortedKey = warp.sort ult %arg0, %arg1 : !warp.lanes<all>, i32
    %sortedKey_0, %sortedValues:2 = warp.sort ogt %arg0, %arg2, %arg1, %arg3 : !warp.lanes<all>, f64, i32, i1
    warp.sync %arg0 : !warp.lanes<all>
    return
  }
  func.func @votes(%arg0: !warp.lanes<dyn>, %arg1: i32, %arg2: i1) {
    %0 = warp.vote any %arg0, %arg2 : !warp.lanes<dyn>
    %leader = warp.elect %arg0 : !warp.lanes<dyn>
    %ballot = warp.ballot %arg0, %arg2 : !warp.lanes<dyn>
    %peers = warp.match %arg0, %arg1 : !warp.lanes<dyn>, i32
    %1 = warp.mask.and_not %ballot, %peers
    %2 = warp.mask.and %ballot, %peers
    %3 = warp.mask.or %ballot, %peers
    %4 = warp.mask.xor %ballot, %peers
    %5 = warp.mask.count %ballot
    %6 = warp.mask.first %ballot
    %7 = warp.mask.test %ballot, %arg1
    %8 = warp.mask.count_below %ballot, %arg1
    %9 = warp.mask.bits %ballot
    return
  }
  func.func @totals(%arg0: !warp.lanes<all>, %arg1: i32, %arg2: f32, %arg3: i1) {
    %0 = warp.reduce add %arg0, %arg2 fastmath<reassoc> : !warp.lanes<all>, f32
    %1:2 = warp.reduce %arg0, %arg2, %arg1 heads %arg3 : !warp.lanes<all>, f32, i32 {
    ^bb0(%arg4: f32, %arg5: i32, %arg6: f32, %arg7: i32):
      warp.yield %arg4, %arg7 : f32, i32
    }
    %2 = warp.scan inclusive maxsi %arg0, %arg1 heads %arg3 : !warp.lanes<all>, i32
    %3:2 = warp.scan exclusive %arg0, %arg1 init %arg1 with_total : !warp.lanes<all>, i32 {
    ^bb0(%arg4: i32, %arg5: i32):
      warp.yield %arg5 : i32
    }
    %4 = warp.block.reduce add %arg0, %arg2 : !warp.lanes<all>, f32
    %5:2 = warp.block.scan exclusive add %arg0, %arg1 init %arg1 with_total : !warp.lanes<all>, i32
    %6 = warp.block.broadcast %arg0, %arg2 : !warp.lanes<all>, f32
    %7 = warp.block.vote all %arg0, %arg3 : !warp.lanes<all>
    return
  }
}

