// The analysis works without the warp dialect, on ops that declare their uniformity.
// RUN: warp-test-embedded-analysis %s | FileCheck %s

gpu.module @m {
  gpu.func @k(%n: i32) kernel {
    // CHECK: llvm.mul: lane
    %undeclared = llvm.mul %n, %n : i32
    // CHECK-NEXT: llvm.sub: lane
    %none = llvm.sub %n, %n : i32
    // CHECK-NEXT: llvm.and: warp
    %warp = llvm.and %none, %none : i32
    // CHECK-NEXT: llvm.or: block
    %block = llvm.or %none, %none : i32
    // CHECK-NEXT: llvm.add: block
    %0 = llvm.add %block, %n : i32
    // CHECK-NEXT: llvm.add: warp
    %1 = llvm.add %block, %warp : i32
    gpu.return
  }
}
