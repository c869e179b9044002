// The matrix shows that these rewrites keep results. This shows that they
// happen, and what the back ends make of them.

// RUN: warp-compile %s --target sm_90 | FileCheck %s --check-prefix=PTX
// RUN: warp-compile %s --target gfx90a | FileCheck %s --check-prefix=AMD
// RUN: warp-opt %s --warp-select="chip=sm_90 optimize=false report-rules" \
// RUN:   -o /dev/null 2>&1 | FileCheck %s --check-prefix=O0 \
// RUN:   --implicit-check-not=fuse --implicit-check-not=fill \
// RUN:   --implicit-check-not=uniform --implicit-check-not=redux
// RUN: %if ptxas && nvdisasm %{ \
// RUN:   warp-compile %s --target sm_90 --emit cubin -o %t.cubin && \
// RUN:   nvdisasm %t.cubin | FileCheck %s --check-prefix=SASS \
// RUN:     --implicit-check-not=BRA.DIV --implicit-check-not=WARPSYNC \
// RUN:     --implicit-check-not=SHFL.UP && \
// RUN:   warp-compile %s --target sm_90 --emit cubin -O0 -o %t.cubin && \
// RUN:   nvdisasm %t.cubin | FileCheck %s --check-prefix=CHECKED %}

// O0: selection rule: reduce-subset-tree
// SASS: SHFL.BFLY
// CHECKED: BRA.DIV

!data = memref<?xf32>

gpu.module @kernels {
  // Ten shuffles would do the two sums apart.
  // PTX-LABEL: .entry two_sums
  // PTX-COUNT-7: shfl.sync
  // PTX-NOT: shfl.sync
  gpu.func @two_sums(%a: !data, %b: !data) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %i = gpu.thread_id x
    %x = memref.load %a[%i] : !data
    %xs = warp.reduce add %w, %x : !warp.lanes<all>, f32
    %y = memref.load %b[%i] : !data
    %ys = warp.reduce add %w, %y : !warp.lanes<all>, f32
    memref.store %xs, %a[%i] : !data
    memref.store %ys, %b[%i] : !data
    gpu.return
  }

  // PTX-LABEL: .entry ragged_sum
  // PTX-NOT: vote
  // PTX-COUNT-5: shfl.sync.bfly{{.*}}, -1;
  // AMD-LABEL: ragged_sum:
  // AMD-NOT: ds_bpermute
  // AMD: row_bcast:31
  gpu.func @ragged_sum(%a: !data, %n: index) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %i = gpu.thread_id x
    %inRange = arith.cmpi ult, %i, %n : index
    %in, %out = warp.diverge %w if %inRange : !warp.lanes<all>
    warp.on %in : !warp.lanes<dyn> {
      %x = memref.load %a[%i] : !data
      %sum = warp.reduce add %in, %x : !warp.lanes<dyn>, f32
      memref.store %sum, %a[%i] : !data
    }
    %all = warp.merge %in, %out : !warp.lanes<dyn>, !warp.lanes<dyn>
    gpu.return
  }

  // PTX-LABEL: .entry aligned_loop
  // PTX: vote.sync.any
  // AMD-LABEL: aligned_loop:
  // AMD-NOT: exec
  // AMD: s_cbranch_vcc
  // AMD-NOT: exec
  // AMD: s_endpgm
  gpu.func @aligned_loop(%a: !data, %rows: index) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c64 = arith.constant 64 : index
    %first = gpu.thread_id x
    %n = arith.muli %rows, %c64 : index
    scf.for %i = %first to %n step %c64 {
      %x = memref.load %a[%i] : !data
      %sum = warp.reduce add %w, %x : !warp.lanes<all>, f32
      memref.store %sum, %a[%i] : !data
    }
    gpu.return
  }

  // PTX-LABEL: .entry first_lane
  // AMD-LABEL: first_lane:
  // AMD-NOT: v_readlane
  // AMD-NOT: v_mbcnt
  // AMD: global_atomic_add
  gpu.func @first_lane(%a: memref<?xi32>, %total: memref<1xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : index
    %i = gpu.thread_id x
    %x = memref.load %a[%i] : memref<?xi32>
    %sum = warp.reduce add %w, %x : !warp.lanes<all>, i32
    %first = warp.elect %w : !warp.lanes<all>
    scf.if %first {
      %old = memref.atomic_rmw addi %sum, %total[%c0] : (i32, memref<1xi32>) -> i32
      memref.store %old, %a[%i] : memref<?xi32>
    }
    gpu.return
  }

  // PTX-LABEL: .entry small_arms
  // PTX-NOT: bra
  // PTX: selp
  gpu.func @small_arms(%a: !data) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %i = gpu.thread_id x
    %x = memref.load %a[%i] : !data
    %even, %odd = warp.diverge %w by even : !warp.lanes<all>
    %twice = warp.on %even : !warp.lanes<even> -> f32 {
      %y = arith.addf %x, %x : f32
      warp.yield %y : f32
    }
    %square = warp.on %odd : !warp.lanes<odd> -> f32 {
      %y = arith.mulf %x, %x : f32
      warp.yield %y : f32
    }
    %all, %y = warp.merge %even(%twice), %odd(%square)
        : !warp.lanes<even>, !warp.lanes<odd> -> f32
    memref.store %y, %a[%i] : !data
    gpu.return
  }

  // PTX-LABEL: .entry block_sum
  // PTX: bar.sync
  // PTX-NOT: bar.sync
  gpu.func @block_sum(%a: !data) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %i = gpu.thread_id x
    %x = memref.load %a[%i] : !data
    %sum = warp.block.reduce add %w, %x : !warp.lanes<all>, f32
    memref.store %sum, %a[%i] : !data
    gpu.return
  }
}
