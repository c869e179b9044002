// RUN: rowc %root/examples/rowc/statistics.mlir -o %t.mlir

// Row r of this matrix is 70r to 70r + 69. The last of the eight warps at 32 lanes have no row.
// DEFINE: %{run} = warp-run %t.mlir --grid 2 --arg 3x70xf32=iota --arg 3xf32=0 --arg 3xf32=0 --print 1 --print 2
// RUN: %{run} --width 32 | FileCheck %s --match-full-lines
// RUN: %{run} --width 64 | FileCheck %s --match-full-lines
// RUN: %{run} --emulate sm_90 | FileCheck %s --match-full-lines
// RUN: %{run} --emulate gfx942 | FileCheck %s --match-full-lines
// CHECK: 2415 7315 12215
// CHECK-NEXT: 69 139 209

// `row.exists` is only as uniform as its row.
// RUN: not rowc %s 2>&1 | FileCheck %s --check-prefix=ERROR
func.func @per_thread(%x: memref<?x?xf32>) {
  %thread = gpu.thread_id x
  %exists = row.exists %x[%thread] : memref<?x?xf32>
  scf.if %exists {
    // ERROR: rowc.mlir:[[@LINE+1]]:12: error: 'warp.reduce' waits for {{.*}} [uniform]
    %sum = row.sum %x[%thread] : memref<?x?xf32>
  }
  return
}

// RUN: echo 'func.func private @f()' | not rowc - 2>&1 | FileCheck %s --check-prefix=BODY
// BODY: error: a function needs a body
