// Kernels that a rewrite must leave alone, or not take too far.

// RUN: warp-compile %s --target sm_80 | FileCheck %s --check-prefix=PTX
// RUN: warp-compile %s --target gfx90a | FileCheck %s --check-prefix=AMD

!data = memref<?xi32>

gpu.module @kernels {
  // Only some lanes reach the last block, so none may read lane 0 there.
  // PTX-LABEL: .entry several_blocks
  // AMD-LABEL: several_blocks:
  // AMD-NOT: v_readlane_b32 {{.*}}, 0{{$}}
  // AMD: .Lfunc_end
  gpu.func @several_blocks(%data: !data) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %i = gpu.global_id x
    %v = memref.load %data[%i] : !data
    %sum = warp.reduce add %w, %v : !warp.lanes<all>, i32
    %isBad = arith.cmpi eq, %v, %sum : i32
    cf.cond_br %isBad, ^trap, ^store
  ^trap:
    llvm.intr.trap
    llvm.unreachable
  ^store:
    %c64 = arith.constant 64 : index
    %row = arith.divui %i, %c64 : index
    memref.store %sum, %data[%row] : !data
    gpu.return
  }

  func.func private @get(%table: memref<64xi32>, %at: index) -> i32 {
    %x = memref.load %table[%at] : memref<64xi32>
    return %x : i32
  }

  // The table has one fixed place on the stack.
  // PTX-LABEL: .entry alloca_in_loop
  // PTX: .local {{.*}}[256]
  // AMD-LABEL: alloca_in_loop:
  // AMD: .amdhsa_uses_dynamic_stack 0
  gpu.func @alloca_in_loop(%data: !data, %rows: index) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %c64 = arith.constant 64 : index
    %n = arith.muli %rows, %c64 : index
    scf.for %i = %t to %n step %c64 {
      %table = memref.alloca() : memref<64xi32>
      %v = memref.load %data[%i] : !data
      memref.store %v, %table[%t] : memref<64xi32>
      %at = arith.index_cast %v : i32 to index
      %x = func.call @get(%table, %at) : (memref<64xi32>, index) -> i32
      %sum = warp.reduce add %w, %x : !warp.lanes<all>, i32
      memref.store %sum, %data[%i] : !data
    }
    gpu.return
  }

  // Four ops take a buffer of their own, and the rest share one.
  // PTX-LABEL: .entry six_block_sums
  // PTX-COUNT-8: bar.sync
  // PTX-NOT: bar.sync
  gpu.func @six_block_sums(%data: !data) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %data[%t] : !data
    %a = warp.block.reduce add %w, %v : !warp.lanes<all>, i32
    %b = warp.block.reduce add %w, %a : !warp.lanes<all>, i32
    %c = warp.block.reduce add %w, %b : !warp.lanes<all>, i32
    %d = warp.block.reduce add %w, %c : !warp.lanes<all>, i32
    %e = warp.block.reduce add %w, %d : !warp.lanes<all>, i32
    %f = warp.block.reduce add %w, %e : !warp.lanes<all>, i32
    memref.store %f, %data[%t] : !data
    gpu.return
  }
}
