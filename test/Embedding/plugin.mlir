// DEFINE: %{opt} = %preload mlir-opt --load-dialect-plugin=%build/lib/WarpPlugin.so
// RUN: %{opt} %root/examples/overview.mlir -o %t.mlir
// RUN: warp-opt %root/examples/overview.mlir | diff - %t.mlir
// RUN: %{opt} %s --pass-pipeline='builtin.module(warp-check)' --verify-diagnostics

// A lowering checks first here too, and gives what warp-opt gives.
// RUN: %{opt} %s --pass-pipeline='builtin.module(warp-to-nvvm{chip=sm_90})' --verify-diagnostics
// RUN: %{opt} --load-pass-plugin=%build/lib/WarpPlugin.so %root/examples/overview.mlir \
// RUN:   --pass-pipeline='builtin.module(warp-to-rocdl{chip=gfx942 format=asm})' -o %t.mlir
// RUN: warp-opt %root/examples/overview.mlir --warp-to-rocdl="chip=gfx942 format=asm" | diff - %t.mlir

// expected-note @below {{depends on}}
func.func @guarded(%w: !warp.lanes<all>, %p: i1) {
  // expected-note @below {{they leave at this branch}}
  scf.if %p {
    // expected-error @below {{[uniform]}}
    // expected-note @below {{}}
    warp.sync %w : !warp.lanes<all>
  }
  return
}
