// The width defaults to the kernel's pin, and the checker runs unless it is turned off.
// DEFINE: %{run} = warp-run %s --arg 64 --arg 1xi32=0 --print 1
// RUN: not %{run} 2>&1 | FileCheck %s --check-prefix CHECKED
// CHECKED: error: 'warp.reduce' {{.*}} [uniform]
// RUN: %{run} --unchecked | FileCheck %s --check-prefix WHOLE
// WHOLE: {{^}}64{{$}}
// RUN: not %{run} --unchecked --width 32 2>&1 | FileCheck %s --check-prefix WIDTH
// WIDTH: error: 'warp.entry' uses the type '!warp.lanes<all, 64>', which a warp of 32 lanes cannot run

// A fault leaves no output.
// RUN: rm -f %t.npy
// RUN: not warp-run %s --unchecked --arg 60 --arg 1xi32=0 --print 1 --save 1=%t.npy 2> %t | count 0
// RUN: not test -e %t.npy
// RUN: FileCheck %s < %t

gpu.module @kernels {
  func.func @count(%w: !warp.lanes<all, 64>, %n: index, %out: memref<1xi32>) {
    %tid = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %p = arith.cmpi ult, %tid, %n : index
    scf.if %p {
      // CHECK: checking.mlir:[[@LINE+1]]:14: error: 'warp.reduce' waits for absent lanes 60-63 (block 0, warp 0, lanes 0-59)
      %sum = warp.reduce add %w, %one : !warp.lanes<all, 64>, i32
      memref.store %sum, %out[%c0] : memref<1xi32>
    }
    return
  }

  gpu.func @k(%n: index, %out: memref<1xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 64>
    // CHECK: checking.mlir:[[@LINE+1]]:5: note: called from here
    func.call @count(%w, %n, %out) : (!warp.lanes<all, 64>, index, memref<1xi32>) -> ()
    gpu.return
  }
}
