// RUN: warp-compile %s --target sm_80 --emit ptx | FileCheck %s --check-prefix=PTX
// RUN: warp-compile %s --target gfx942 --emit asm | FileCheck %s --check-prefix=AMD
// RUN: warp-opt %s --warp-lower-kernel-abi | FileCheck %s --check-prefix=HOST

// PTX-LABEL: .entry arguments(
// PTX-NEXT: .u64 .ptr
// PTX-NEXT: .u64 .ptr
// PTX-NEXT: .u64 arguments_param_2,
// PTX-NEXT: .u64 arguments_param_3,
// PTX-NEXT: .u64 .ptr
// PTX-NEXT: .u64 arguments_param_5,
// PTX-NEXT: .u64 arguments_param_6,
// PTX-NEXT: .f32 arguments_param_7{{$}}
// PTX: .reqntid 32, 2, 1

// AMD: .kernarg_segment_size: 60
// AMD: .max_flat_workgroup_size: 64
// AMD: .reqd_workgroup_size:
// AMD-NEXT: - 32
// AMD-NEXT: - 2
// AMD-NEXT: - 1
// AMD: .wavefront_size: 64
!view = memref<8xf32, strided<[?], offset: ?>>
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @arguments(%fixed: memref<4x4xf32>, %open: memref<?x3x?xf32>, %view: !view, %x: f32)
        kernel attributes {known_block_size = array<i32: 32, 2, 1>} {
      %i = gpu.thread_id y
      memref.store %x, %fixed[%i, %i] : memref<4x4xf32>
      memref.store %x, %open[%i, %i, %i] : memref<?x3x?xf32>
      memref.store %x, %view[%i] : !view
      gpu.return
    }
  }

  // HOST-LABEL: func.func @host
  // HOST: %[[OPEN:[a-z_0-9]*]]:3, %{{.*}} = memref.extract_strided_metadata %arg1
  // HOST: %[[OFFSET:[a-z_0-9]*]], %{{[a-z_0-9]*}}, %[[STRIDE:[a-z_0-9]*]] = memref.extract_strided_metadata %arg2
  // HOST: args(%{{.*}} : !llvm.ptr, %{{.*}} : !llvm.ptr, %[[OPEN]]#0 : index, %[[OPEN]]#2 : index,
  // HOST-SAME: %{{.*}} : !llvm.ptr, %[[OFFSET]] : index, %[[STRIDE]] : index, %arg3 : f32)
  func.func @host(%fixed: memref<4x4xf32>, %open: memref<?x3x?xf32>, %view: !view, %x: f32) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c32 = arith.constant 32 : index
    gpu.launch_func @m::@arguments blocks in (%c1, %c1, %c1) threads in (%c32, %c2, %c1)
        args(%fixed : memref<4x4xf32>, %open : memref<?x3x?xf32>, %view : !view, %x : f32)
    return
  }
}
