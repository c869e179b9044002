// REQUIRES: ptxas, lld
// RUN: warp-opt %s --warp-to-nvvm=chip=sm_90 | FileCheck %s -DOBJECT='chip = "sm_90"'
// RUN: warp-opt %s --warp-to-nvvm="chip=sm_90 format=ptx" | FileCheck %s -DOBJECT='redux.sync.add'
// RUN: warp-opt %s --warp-to-rocdl=chip=gfx942 | FileCheck %s -DOBJECT='bin = "\7FELF'
// RUN: warp-opt %s --warp-to-rocdl="chip=gfx1100 format=asm" | FileCheck %s -DOBJECT='.wavefront_size: 32'
// RUN: warp-opt %s --warp-to-rocdl="chip=gfx1100 width=64 format=asm" | FileCheck %s -DOBJECT='.wavefront_size: 64'
// RUN: not warp-opt %s --warp-to-nvvm=chip=gfx942 2>&1 | FileCheck %s --check-prefix=VENDOR
// RUN: not warp-opt %s --warp-to-rocdl 2>&1 | FileCheck %s --check-prefix=CHIP

// VENDOR: 'warp-to-nvvm' cannot compile for gfx942, a chip of the other vendor
// CHIP: unknown chip ''; the chips are sm_75,

// A launch is outlined with its helper, and the host code stays as it is.
// CHECK-NOT: @total
// CHECK: func.func @host(%arg0: memref<?xi32>)
// CHECK: gpu.launch_func @host_kernel::@host_kernel
// CHECK: gpu.binary @host_kernel {{.*}}[[OBJECT]]
func.func private @total(%w: !warp.lanes<all>, %v: i32) -> i32 {
  %s = warp.reduce add %w, %v : !warp.lanes<all>, i32
  return %s : i32
}

func.func @host(%data: memref<?xi32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %j, %k) in (%bx = %c64, %by = %c1, %bz = %c1) {
    %w = warp.entry : !warp.lanes<all>
    %v = memref.load %data[%i] : memref<?xi32>
    %s = func.call @total(%w, %v) : (!warp.lanes<all>, i32) -> i32
    memref.store %s, %data[%i] : memref<?xi32>
    gpu.terminator
  }
  return
}
