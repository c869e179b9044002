// Every op survives the custom form, the generic form and bytecode.
// RUN: warp-opt %s -o %t.mlir && FileCheck %s < %t.mlir
// RUN: warp-opt %t.mlir | diff - %t.mlir
// RUN: warp-opt %s --mlir-print-op-generic | warp-opt | diff - %t.mlir
// RUN: warp-opt %s --emit-bytecode | warp-opt | diff - %t.mlir

gpu.module @kernels {
  // CHECK-LABEL: @entry
  gpu.func @entry() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    // CHECK: warp.entry : !warp.lanes<all>
    %w = warp.entry : !warp.lanes<all>
    gpu.return
  }
}

// CHECK-LABEL: @splits
func.func @splits(%w: !warp.lanes<all, 32>, %p: i1, %m: !warp.mask, %v: i32) {
  // CHECK: warp.diverge %arg0 by even : !warp.lanes<all, 32>
  %e, %o = warp.diverge %w by even : !warp.lanes<all, 32>
  // CHECK: by 0x55 : !warp.lanes<even, 32>
  %a, %b = warp.diverge %e by and(0xFF, even) : !warp.lanes<even, 32>
  // CHECK: if %arg1 : !warp.lanes<odd, 32>
  %yes, %no = warp.diverge %o if %p : !warp.lanes<odd, 32>
  // CHECK: by %arg2 : !warp.lanes<dyn, 32>
  %in, %out = warp.diverge %no by %m : !warp.lanes<dyn, 32>
  // CHECK: warp.on %{{.*}} : !warp.lanes<0x55, 32> -> i32 {
  %x = warp.on %a : !warp.lanes<0x55, 32> -> i32 {
    warp.yield %v : i32
  }
  warp.on %yes : !warp.lanes<dyn, 32> {
  }
  %no2 = warp.merge %in, %out : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32>
  %o2 = warp.merge %no2, %yes : !warp.lanes<dyn, 32>, !warp.lanes<dyn, 32>
  // CHECK: warp.merge %{{.*}}(%{{.*}}), %{{.*}}(%arg3) : !warp.lanes<0x55, 32>, !warp.lanes<0x55555500, 32> -> i32
  %e2, %r = warp.merge %a(%x), %b(%v) : !warp.lanes<0x55, 32>, !warp.lanes<0x55555500, 32> -> i32
  %w2 = warp.merge %e2, %o2 : !warp.lanes<even, 32>, !warp.lanes<odd, 32>
  return
}

// CHECK-LABEL: @views
func.func @views(%w: !warp.lanes<all, 64>, %v: i32) {
  // CHECK: warp.tile %arg0 : !warp.lanes<all, 64> -> !warp.tile<16>
  %t = warp.tile %w : !warp.lanes<all, 64> -> !warp.tile<16>
  // CHECK: warp.erase %arg0 : !warp.lanes<all, 64> -> !warp.lanes<all>
  %portable = warp.erase %w : !warp.lanes<all, 64> -> !warp.lanes<all>
  %d = warp.erase %t : !warp.tile<16> -> !warp.lanes<dyn>
  // CHECK: warp.ascribe %{{.*}} : !warp.lanes<dyn> -> !warp.tile<16>
  %t2 = warp.ascribe %d : !warp.lanes<dyn> -> !warp.tile<16>
  // CHECK: warp.group %{{.*}} by %arg1 : !warp.tile<16>, i32
  %g = warp.group %t by %v : !warp.tile<16>, i32
  // CHECK: warp.rank %{{.*}} : !warp.lanes<dyn>
  %rank = warp.rank %g : !warp.lanes<dyn>
  // CHECK: warp.size %{{.*}} : !warp.tile<16>
  %size = warp.size %t : !warp.tile<16>
  return
}

// CHECK-LABEL: @moves
func.func @moves(%w: !warp.lanes<all>, %n: i32, %x: f64, %p: i1,
                 %s: !llvm.struct<(i32, struct<(f16, i8)>, f64)>) {
  // CHECK: warp.shuffle xor %arg0, %arg2, %arg1 : !warp.lanes<all>, f64
  %0 = warp.shuffle xor %w, %x, %n : !warp.lanes<all>, f64
  // CHECK: warp.shuffle up %arg0, %arg2, %arg1 or %arg2 :
  %1 = warp.shuffle up %w, %x, %n or %x : !warp.lanes<all>, f64
  // CHECK: warp.shuffle down %arg0, %arg2, %arg1 within :
  %2 = warp.shuffle down %w, %x, %n within : !warp.lanes<all>, f64
  // CHECK: warp.shuffle idx
  %3 = warp.shuffle idx %w, %s, %n : !warp.lanes<all>, !llvm.struct<(i32, struct<(f16, i8)>, f64)>
  // CHECK: warp.shuffle rotate
  %4 = warp.shuffle rotate %w, %p, %n : !warp.lanes<all>, i1
  // CHECK: warp.broadcast %arg0, %arg2 : !warp.lanes<all>, f64
  %5 = warp.broadcast %w, %x : !warp.lanes<all>, f64
  // CHECK: warp.assume_uniform %arg0, %arg1 : !warp.lanes<all>, i32
  %6 = warp.assume_uniform %w, %n : !warp.lanes<all>, i32
  // CHECK: warp.sort ult %arg0, %arg1 : !warp.lanes<all>, i32
  %7 = warp.sort ult %w, %n : !warp.lanes<all>, i32
  // CHECK: warp.sort ogt %arg0, %arg2, %arg1, %arg3 : !warp.lanes<all>, f64, i32, i1
  %8:3 = warp.sort ogt %w, %x, %n, %p : !warp.lanes<all>, f64, i32, i1
  // CHECK: warp.sync %arg0 : !warp.lanes<all>
  warp.sync %w : !warp.lanes<all>
  return
}

// CHECK-LABEL: @votes
func.func @votes(%w: !warp.lanes<dyn>, %n: i32, %p: i1) {
  // CHECK: warp.vote any %arg0, %arg2 : !warp.lanes<dyn>
  %any = warp.vote any %w, %p : !warp.lanes<dyn>
  // CHECK: warp.elect %arg0 : !warp.lanes<dyn>
  %leader = warp.elect %w : !warp.lanes<dyn>
  // CHECK: %[[M:.*]] = warp.ballot %arg0, %arg2 : !warp.lanes<dyn>
  %m = warp.ballot %w, %p : !warp.lanes<dyn>
  // CHECK: %[[K:.*]] = warp.match %arg0, %arg1 : !warp.lanes<dyn>, i32
  %k = warp.match %w, %n : !warp.lanes<dyn>, i32
  // CHECK: warp.mask.and_not %[[M]], %[[K]]
  %0 = warp.mask.and_not %m, %k
  %1 = warp.mask.and %m, %k
  %2 = warp.mask.or %m, %k
  %3 = warp.mask.xor %m, %k
  %4 = warp.mask.count %m
  %5 = warp.mask.first %m
  %6 = warp.mask.test %m, %n
  // CHECK: warp.mask.count_below %[[M]], %arg1
  %7 = warp.mask.count_below %m, %n
  %8 = warp.mask.bits %m
  return
}

// CHECK-LABEL: @totals
func.func @totals(%w: !warp.lanes<all>, %n: i32, %x: f32, %p: i1) {
  // CHECK: warp.reduce add %arg0, %arg2 fastmath<reassoc> : !warp.lanes<all>, f32
  %0 = warp.reduce add %w, %x fastmath<reassoc> : !warp.lanes<all>, f32
  // CHECK: warp.reduce %arg0, %arg2, %arg1 heads %arg3 : !warp.lanes<all>, f32, i32 {
  %1:2 = warp.reduce %w, %x, %n heads %p : !warp.lanes<all>, f32, i32 {
  ^bb0(%a: f32, %i: i32, %b: f32, %j: i32):
    warp.yield %a, %j : f32, i32
  }
  // CHECK: warp.scan inclusive maxsi %arg0, %arg1 heads %arg3 : !warp.lanes<all>, i32
  %2 = warp.scan inclusive maxsi %w, %n heads %p : !warp.lanes<all>, i32
  // CHECK: warp.scan exclusive %arg0, %arg1 init %arg1 with_total : !warp.lanes<all>, i32 {
  %3:2 = warp.scan exclusive %w, %n init %n with_total : !warp.lanes<all>, i32 {
  ^bb0(%a: i32, %b: i32):
    warp.yield %b : i32
  }
  // CHECK: warp.block.reduce add %arg0, %arg2 : !warp.lanes<all>, f32
  %4 = warp.block.reduce add %w, %x : !warp.lanes<all>, f32
  // CHECK: warp.block.scan exclusive add %arg0, %arg1 init %arg1 with_total :
  %5:2 = warp.block.scan exclusive add %w, %n init %n with_total : !warp.lanes<all>, i32
  // CHECK: warp.block.broadcast %arg0, %arg2 : !warp.lanes<all>, f32
  %6 = warp.block.broadcast %w, %x : !warp.lanes<all>, f32
  // CHECK: warp.block.vote all %arg0, %arg3 : !warp.lanes<all>
  %7 = warp.block.vote all %w, %p : !warp.lanes<all>
  return
}
