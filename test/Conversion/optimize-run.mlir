// Programs on which a rewrite could go wrong, and that the matrix does not hold.

// DEFINE: %{run} = warp-run %s --arg 64xi32=iota --print 0 --width 64
// DEFINE: %{kernel} = unset
// DEFINE: %{check} = \
// DEFINE:   %{run} --kernel %{kernel} | FileCheck %s --check-prefix=%{kernel} && \
// DEFINE:   %{run} --kernel %{kernel} --emulate gfx90a | FileCheck %s --check-prefix=%{kernel}

!data = memref<64xi32>

gpu.module @kernels {
  // The third sum needs the first. 2016 + 85344 + 64 * 2016 = 216384.
  // REDEFINE: %{kernel} = chained
  // RUN: %{check}
  // chained: 216384 216384
  gpu.func @chained(%data: !data) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %v = memref.load %data[%t] : !data
    %a = warp.reduce add %w, %v : !warp.lanes<all>, i32
    %square = arith.muli %v, %v : i32
    %b = warp.reduce add %w, %square : !warp.lanes<all>, i32
    %c = warp.reduce add %w, %a : !warp.lanes<all>, i32
    %ab = arith.addi %a, %b : i32
    %abc = arith.addi %ab, %c : i32
    memref.store %abc, %data[%t] : !data
    gpu.return
  }

  // The first segment of four is undefined, and the others are not.
  // REDEFINE: %{kernel} = segments
  // RUN: %{check}
  // segments: 0 1 2 3 22 22 22 22 38
  gpu.func @segments(%data: !data) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %isDefined = arith.cmpi uge, %t, %c4 : index
    %place = arith.remui %t, %c4 : index
    %isHead = arith.cmpi eq, %place, %c0 : index
    %v = scf.if %isDefined -> i32 {
      %loaded = memref.load %data[%t] : !data
      scf.yield %loaded : i32
    } else {
      %undefined = ub.poison : i32
      scf.yield %undefined : i32
    }
    %sum = warp.reduce add %w, %v heads %isHead : !warp.lanes<all>, i32
    scf.if %isDefined {
      memref.store %sum, %data[%t] : !data
    }
    gpu.return
  }
}
