// A host program goes through upstream's outlining, our pipeline and upstream's lowering of
// `gpu.launch_func`, and then runs. A stand-in for the GPU runtime decodes the arguments by the
// signature in the device code that it is handed, so both sides must agree on it.

// DEFINE: %{outline} = --gpu-launch-sink-index-computations --gpu-kernel-outlining
// DEFINE: %{device} = --warp-to-nvvm="chip=sm_90 format=ptx"
// DEFINE: %{run} = warp-opt %s %{outline} %{device} \
// DEFINE:   | mlir-opt --expand-strided-metadata --gpu-to-llvm --reconcile-unrealized-casts \
// DEFINE:   | mlir-translate --mlir-to-llvmir | llc --filetype=obj --relocation-model=pic -o %t.o \
// DEFINE:   && %cc %t.o %build/test/Embedding/libWarpTestRuntime.a -o %t && %t | FileCheck %s
// RUN: %{run}
// REDEFINE: %{device} = --warp-to-rocdl="chip=gfx942 format=asm"
// RUN: %{run}
// The pipeline also outlines by itself.
// REDEFINE: %{outline} =
// RUN: %{run}

// The block, then the arguments in the order of their first use. A pointer shows its first word.
// CHECK: launch_kernel: block 64 1 1
// CHECK-NEXT: pointer to 100
// CHECK-NEXT: 8 bytes: 3
// CHECK-NEXT: pointer to 100
// CHECK-NEXT: 8 bytes: 5
// CHECK-NEXT: 8 bytes: 2
// CHECK-NEXT: 4 bytes: 77
// CHECK-NEXT: 1 bytes: 9
// CHECK-NEXT: 8 bytes: 41
// CHECK-NEXT: pointer to 200
// CHECK-NEXT: end

!view = memref<4xi32, strided<[?], offset: ?>>
memref.global "private" @input : memref<3x4xi32>
    = dense<[[100, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
memref.global "private" @output : memref<64xi32> = dense<200>

func.func private @total(%w: !warp.lanes<all>, %v: i32) -> i32 {
  %s = warp.reduce add %w, %v : !warp.lanes<all>, i32
  return %s : i32
}

func.func @launch(%rows: memref<?x4xi32>, %view: !view, %word: i32, %byte: i8, %n: index,
                  %out: memref<64xi32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %j, %k) in (%bx = %c64, %by = %c1, %bz = %c1) {
    %w = warp.entry : !warp.lanes<all>
    %a = memref.load %rows[%j, %j] : memref<?x4xi32>
    %b = memref.load %view[%j] : !view
    %ab = arith.addi %a, %b : i32
    %abc = arith.addi %ab, %word : i32
    %d = arith.extui %byte : i8 to i32
    %e = arith.index_cast %n : index to i32
    %de = arith.addi %d, %e : i32
    %v = arith.addi %abc, %de : i32
    %s = func.call @total(%w, %v) : (!warp.lanes<all>, i32) -> i32
    memref.store %s, %out[%i] : memref<64xi32>
    gpu.terminator
  }
  return
}

func.func @main() -> i32 {
  %input = memref.get_global @input : memref<3x4xi32>
  %out = memref.get_global @output : memref<64xi32>
  %rows = memref.cast %input : memref<3x4xi32> to memref<?x4xi32>
  %odd = memref.reinterpret_cast %input to offset: [5], sizes: [4], strides: [2]
      : memref<3x4xi32> to memref<4xi32, strided<[2], offset: 5>>
  %view = memref.cast %odd : memref<4xi32, strided<[2], offset: 5>> to !view
  %word = arith.constant 77 : i32
  %byte = arith.constant 9 : i8
  %n = arith.constant 41 : index
  call @launch(%rows, %view, %word, %byte, %n, %out)
      : (memref<?x4xi32>, !view, i32, i8, index, memref<64xi32>) -> ()
  %zero = arith.constant 0 : i32
  return %zero : i32
}
