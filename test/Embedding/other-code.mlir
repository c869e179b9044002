// The pipelines change only the modules that are theirs, and the launches of those.
// RUN: warp-opt %s -o %t.before
// RUN: warp-opt %s --warp-to-nvvm="chip=sm_90 format=ptx" -o %t.after
// RUN: FileCheck %s < %t.after
// RUN: sed '/@ours/,$d' %t.before > %t.others
// RUN: sed '/@ours/,$d' %t.after | diff - %t.others
// RUN: warp-opt %s --warp-select=chip=sm_90 | sed '/@ours/,$d' | diff - %t.others

// A second pipeline takes the module with its vendor's target.
// RUN: warp-opt %t.after --warp-to-rocdl="chip=gfx942 format=asm" | FileCheck %s --check-prefix=BOTH
// BOTH: gpu.module @plain
// BOTH: gpu.module @spirv
// BOTH: gpu.binary @amd {{.*}}rocdl.target<{{.*}}gfx942
// BOTH: gpu.binary @ours {{.*}}nvvm.target

// warp-compile takes the one module that is ours, or the one that is named.
// RUN: warp-compile %s --target sm_90 | FileCheck %s --check-prefix=PTX -DNAME=sum
// RUN: warp-compile %s --target sm_90 --module plain | FileCheck %s --check-prefix=PTX -DNAME=fill
// RUN: warp-compile %s --target sm_90 --module amd | FileCheck %s --check-prefix=PTX -DNAME=wait
// PTX: .entry [[NAME]](

module attributes {gpu.container_module} {
  memref.global "private" @unused_table : memref<4xi32> = dense<1>
  func.func private @unused_declaration()
  func.func private @unused_host_code(%n: index, %m: memref<?xindex>) {
    %c0 = arith.constant 0 : index
    %unused = arith.addi %n, %c0 : index
    affine.for %i = 0 to %n {
      affine.store %i, %m[%i] : memref<?xindex>
    }
    cf.br ^end
  ^end:
    return
  }

  gpu.module @plain {
    func.func private @unused()
    gpu.func @fill(%m: memref<?xindex>) kernel {
      %lane = gpu.lane_id
      affine.for %i = 0 to 4 {
        affine.store %lane, %m[%i] : memref<?xindex>
      }
      gpu.return
    }
  }
  gpu.module @spirv [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {
    gpu.func @idle() kernel {
      gpu.return
    }
  }
  gpu.module @amd [#rocdl.target] {
    gpu.func @wait() kernel {
      %w = warp.entry : !warp.lanes<dyn>
      warp.sync %w : !warp.lanes<dyn>
      gpu.return
    }
  }
  func.func @launches_plain(%n: index, %m: memref<?xindex>) {
    gpu.launch_func @plain::@fill blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<?xindex>)
    return
  }

  // CHECK: gpu.binary @ours
  gpu.module @ours {
    gpu.func @sum(%m: memref<?xindex>) kernel {
      %w = warp.entry : !warp.lanes<dyn>
      %i = gpu.thread_id x
      %s = warp.reduce add %w, %i : !warp.lanes<dyn>, index
      memref.store %s, %m[%i] : memref<?xindex>
      gpu.return
    }
  }
  // CHECK: gpu.launch_func @ours::@sum {{.*}} args(%{{.*}} : !llvm.ptr, %{{.*}} : index)
  func.func @launches_ours(%n: index, %m: memref<?xindex>) {
    gpu.launch_func @ours::@sum blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<?xindex>)
    return
  }
}
