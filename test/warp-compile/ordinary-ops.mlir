// The ordinary ops that a kernel may use compile for both vendors.
// REQUIRES: ptxas, lld, ocml
// RUN: warp-compile %s --target sm_75 --emit cubin -o %t && llvm-readelf -h %t | FileCheck %s -DMACHINE='NVIDIA CUDA'
// RUN: warp-compile %s --target gfx90a --emit hsaco -o %t && llvm-readelf -h %t | FileCheck %s -DMACHINE=AMDGPU
// RUN: warp-compile %s --target gfx1100 --emit hsaco -o %t && llvm-readelf -h %t | FileCheck %s -DMACHINE=AMDGPU
// RUN: warp-compile %s --target sm_120 --emit fatbin -o %t && od -N4 -tx4 %t | FileCheck %s --check-prefix=FATBIN
// RUN: warp-compile %s --target sm_80 --emit llvm | FileCheck %s --check-prefix=LLVM

// CHECK: Machine: {{.*}}[[MACHINE]]
// FATBIN: ba55ed50
// LLVM: Function Attrs: {{.*}}convergent
// LLVM-NEXT: define internal {{.*}} @halve(

!shared = memref<64xf32, #gpu.address_space<workgroup>>
gpu.module @m {
  memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]>

  func.func private @halve(%w: !warp.lanes<dyn>, %v: i32, %n: i32) -> i32 {
    %c1 = arith.constant 1 : i32
    %more = arith.cmpi sgt, %n, %c1 : i32
    %r = scf.if %more -> i32 {
      %half = arith.ceildivsi %n, %v : i32
      %next = warp.broadcast %w, %half : !warp.lanes<dyn>, i32
      %a = func.call @halve(%w, %v, %next) : (!warp.lanes<dyn>, i32, i32) -> i32
      %s = warp.reduce add %w, %a : !warp.lanes<dyn>, i32
      scf.yield %s : i32
    } else {
      scf.yield %v : i32
    }
    return %r : i32
  }

  gpu.func @k(%m: memref<?x?xf32>, %ints: memref<?xi32>, %n: i32) workgroup(%shared: !shared) kernel {
    %w = warp.entry : !warp.lanes<dyn>
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0.0 : f32
    %tid = gpu.thread_id x
    %i = gpu.global_id x
    %blocks = gpu.grid_dim y
    %warp = gpu.subgroup_id : index
    %row = affine.apply affine_map<(d0) -> (d0 floordiv 3)>(%i)

    %tile = vector.transfer_read %m[%row, %blocks], %zero : memref<?x?xf32>, vector<2x4xf32>
    %turned = vector.transpose %tile, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
    %grown = math.exp %turned : vector<4x2xf32>
    %sum = vector.multi_reduction <add>, %grown, %zero [0, 1] : vector<4x2xf32> to f32
    %square = vector.from_elements %sum, %zero, %zero, %sum : vector<2x2xf32>
    %most = warp.reduce maxnumf %w, %square : !warp.lanes<dyn>, vector<2x2xf32>
    %flat = vector.shape_cast %most : vector<2x2xf32> to vector<4xf32>
    %x = vector.reduction <maximumf>, %flat : vector<4xf32> into f32

    %table = memref.get_global @table : memref<2xf32>
    %scale = memref.load %table[%warp] : memref<2xf32>
    %own = memref.alloca() : memref<4xf32>
    vector.store %flat, %own[%c0] : memref<4xf32>, vector<4xf32>
    %picked = memref.load %own[%warp] : memref<4xf32>
    %y = math.powf %x, %scale : f32
    %z = arith.remf %y, %picked : f32
    memref.store %z, %shared[%tid] : !shared
    gpu.barrier
    %first = memref.load %shared[%c0] : !shared
    %view = memref.subview %m[%row, 0] [1, 4] [1, 1] : memref<?x?xf32> to memref<4xf32, strided<[1], offset: ?>>
    %old = memref.atomic_rmw addf %first, %view[%c0] : (f32, memref<4xf32, strided<[1], offset: ?>>) -> f32

    %v = memref.load %ints[%i] : memref<?xi32>
    %size = math.absi %v : i32
    %r = func.call @halve(%w, %size, %n) : (!warp.lanes<dyn>, i32, i32) -> i32
    memref.store %r, %ints[%i] : memref<?xi32>
    gpu.return
  }
}
