// The width is the chip's unless it is given, and every route gives the same numbers.
// DEFINE: %{flags} = --arg 1xi32=0 --print 0
// RUN: warp-run %s %{flags} | FileCheck %s -DSUM=496
// RUN: warp-run %s %{flags} --emulate sm_75 | FileCheck %s -DSUM=496
// RUN: warp-run %s %{flags} --emulate gfx942 | FileCheck %s -DSUM=2016
// RUN: warp-run %s %{flags} --emulate gfx1100 | FileCheck %s -DSUM=496
// RUN: warp-run %s %{flags} --emulate gfx1100 --width 64 | FileCheck %s -DSUM=2016
// RUN: warp-opt %s --warp-select=chip=gfx942 \
// RUN:   | warp-run - %{flags} --emulate gfx942 | FileCheck %s -DSUM=2016
// RUN: warp-opt %s --convert-warp-to-gpu | warp-run - %{flags} --width 64 | FileCheck %s -DSUM=2016
// CHECK: {{^}}[[SUM]]{{$}}

// What runs is the chip's code: in each of two warps, five shuffles or one redux.
// RUN: warp-run %s %{flags} --emulate sm_75 --stats | grep -x 'collectives: 10'
// RUN: warp-run %s %{flags} --emulate sm_80 --stats | grep -x 'collectives: 2'

gpu.module @kernels {
  gpu.func @sum(%out: memref<1xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : index
    %lane = warp.rank %w : !warp.lanes<all>
    %sum = warp.reduce add %w, %lane : !warp.lanes<all>, i32
    memref.store %sum, %out[%c0] : memref<1xi32>
    gpu.return
  }
}
