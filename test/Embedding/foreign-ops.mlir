// Ops and types of other dialects, known or not, may stand in the dialect's regions.
// RUN: warp-opt %s --allow-unregistered-dialect -o %t.mlir && FileCheck %s < %t.mlir
// RUN: warp-opt %s --allow-unregistered-dialect --emit-bytecode \
// RUN:   | warp-opt --allow-unregistered-dialect | diff - %t.mlir
// RUN: warp-opt %s --allow-unregistered-dialect --sccp --int-range-optimizations --cse \
// RUN:   --warp-simplify --canonicalize --warp-check | FileCheck %s
// RUN: warp-opt %s --allow-unregistered-dialect --warp-select=chip=sm_90 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SELECTED
// RUN: warp-opt %s --allow-unregistered-dialect --warp-select=chip=gfx942 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SELECTED
// RUN: warp-opt %s --allow-unregistered-dialect --convert-warp-to-gpu \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SELECTED

// Only a binary needs them gone, and the error names the first.
// RUN: not warp-opt %s --allow-unregistered-dialect --warp-to-nvvm="chip=sm_90 format=ptx" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BINARY
// BINARY: error: a value of type '!other.token' cannot be compiled for sm_90

// SELECTED-NOT: !warp
// CHECK: "other.open"() : () -> !other.token
// CHECK: "other.step"(%{{.*}}) : (!other.token) -> (!other.token, tensor<4xf32>)
// CHECK: "other.loop"() ({
// CHECK: "other.use"
// CHECK: "other.close"(%{{.*}}) : (!other.token, tensor<4xf32>, complex<f32>, i32) -> ()
// SELECTED-NOT: !warp
gpu.module @kernels {
  gpu.func @k(%x: f32) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %token = "other.open"() : () -> !other.token
    %p, %v, %zeros = "other.make"() : () -> (i1, i32, tensor<4xf32>)
    %one = complex.create %x, %x : complex<f32>
    %yes, %no = warp.diverge %w if %p : !warp.lanes<all>
    %a, %b, %c = warp.on %yes : !warp.lanes<dyn> -> !other.token, tensor<4xf32>, complex<f32> {
      %next, %t = "other.step"(%token) : (!other.token) -> (!other.token, tensor<4xf32>)
      "other.loop"() ({
        "other.use"(%v) {other.note = #other.colour<red>} : (i32) -> ()
      }) : () -> ()
      %square = complex.mul %one, %one : complex<f32>
      warp.yield %next, %t, %square : !other.token, tensor<4xf32>, complex<f32>
    }
    %all, %d, %e, %f = warp.merge %yes(%a, %b, %c), %no(%token, %zeros, %one)
        : !warp.lanes<dyn>, !warp.lanes<dyn> -> !other.token, tensor<4xf32>, complex<f32>
    %sum = warp.reduce add %all, %v : !warp.lanes<all>, i32
    "other.close"(%d, %e, %f, %sum) : (!other.token, tensor<4xf32>, complex<f32>, i32) -> ()
    gpu.return
  }
}
