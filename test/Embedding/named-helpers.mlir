// A launch's helper stays on the host if anything there names it.
// RUN: warp-opt %s --allow-unregistered-dialect --warp-select=chip=sm_90 \
// RUN:   | sed '/gpu.module/,$d' | FileCheck %s --implicit-check-not=@only_launched

module attributes {host.entry = @in_attribute} {
  // CHECK: func.func private @in_attribute
  func.func private @in_attribute() { return }
  // CHECK: func.func private @in_unknown_op
  func.func private @in_unknown_op() { return }
  // CHECK: func.func private @called
  func.func private @called() { return }
  func.func private @only_launched() { return }

  "host.table"() ({
    "host.entry"() {callee = @in_unknown_op} : () -> ()
  }) : () -> ()

  func.func @host(%n: index) {
    call @called() : () -> ()
    "host.region"() ({
      "host.end"() : () -> ()
    }) : () -> ()
    gpu.launch blocks(%x, %y, %z) in (%gx = %n, %gy = %n, %gz = %n)
               threads(%i, %j, %k) in (%bx = %n, %by = %n, %bz = %n) {
      %w = warp.entry : !warp.lanes<dyn>
      func.call @in_attribute() : () -> ()
      func.call @in_unknown_op() : () -> ()
      func.call @called() : () -> ()
      func.call @only_launched() : () -> ()
      gpu.terminator
    }
    return
  }
}
