// RUN: not warp-opt %s --warp-to-nvvm="chip=sm_90 format=ptx" 2>&1 | FileCheck %s --check-prefix=OUTER
// RUN: warp-opt %s --pass-pipeline='builtin.module(builtin.module(warp-to-nvvm{chip=sm_90 format=ptx}))' \
// RUN:   | FileCheck %s

module {
  module @inner {
    // CHECK: gpu.binary @kernels
    // OUTER: :[[@LINE+1]]:5: error: this 'gpu.module' is in a nested module; run the pipeline on that module
    gpu.module @kernels {
      gpu.func @wait() kernel {
        %w = warp.entry : !warp.lanes<dyn>
        warp.sync %w : !warp.lanes<dyn>
        gpu.return
      }
    }
  }
}
