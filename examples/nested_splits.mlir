// Splits a warp into quarters by parity and by half, then regroups them the
// other way round: the two low quarters merge into `low_half`.
!even_low = !warp.lanes<and(even, low_half)>
!even_high = !warp.lanes<and(even, high_half)>
!odd_low = !warp.lanes<and(odd, low_half)>
!odd_high = !warp.lanes<and(odd, high_half)>

gpu.module @kernels {
  gpu.func @nested_splits(%data: memref<64xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %tid = gpu.thread_id x
    %v = memref.load %data[%tid] : memref<64xi32>

    %even, %odd = warp.diverge %w by even : !warp.lanes<all>
    %evenLow, %evenHigh = warp.diverge %even by low_half : !warp.lanes<even>
    %oddLow, %oddHigh = warp.diverge %odd by low_half : !warp.lanes<odd>

    // `within` asks for proof that xor 2 stays inside the quarter.
    %swapped = warp.on %evenLow : !even_low -> i32 {
      %c2 = arith.constant 2 : i32
      %p = warp.shuffle xor %evenLow, %v, %c2 within : !even_low, i32
      warp.yield %p : i32
    }

    %low, %lowValue = warp.merge %evenLow(%swapped), %oddLow(%v) : !even_low, !odd_low -> i32
    %high = warp.merge %evenHigh, %oddHigh : !even_high, !odd_high
    %prefix = warp.on %low : !warp.lanes<low_half> -> i32 {
      %s = warp.scan inclusive add %low, %lowValue : !warp.lanes<low_half>, i32
      warp.yield %s : i32
    }
    %whole, %result = warp.merge %low(%prefix), %high(%v)
        : !warp.lanes<low_half>, !warp.lanes<high_half> -> i32

    memref.store %result, %data[%tid] : memref<64xi32>
    gpu.return
  }
}
