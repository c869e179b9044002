// RUN: warp-opt %s --split-input-file --verify-diagnostics

gpu.module @accepted {
  gpu.func @portable() kernel attributes {known_block_size = array<i32: 16, 4, 2>} {
    %w = warp.entry : !warp.lanes<all>
    gpu.return
  }
  gpu.func @pinned() kernel attributes {known_block_size = array<i32: 96, 1, 1>} {
    %w = warp.entry : !warp.lanes<all, 32>
    gpu.return
  }
  gpu.func @tiles() kernel attributes {known_block_size = array<i32: 48, 1, 1>} {
    %w = warp.entry : !warp.tile<16>
    gpu.return
  }
  gpu.func @any_block() kernel {
    %w = warp.entry : !warp.lanes<dyn>
    gpu.return
  }
}

// -----
gpu.module @m {
  // expected-note @below {{the block size is set here}}
  gpu.func @block_of_48() kernel attributes {known_block_size = array<i32: 48, 1, 1>} {
    // expected-error @below {{a block of 48 threads lacks lanes 16-31 of its last 32-lane warp [entry]}}
    // expected-note @below {{use a multiple of 32 threads, or claim '!warp.lanes<dyn>'}}
    %w = warp.entry : !warp.lanes<all>
    gpu.return
  }
}

// -----
gpu.module @m {
  // expected-note @below {{the block size is set here}}
  gpu.func @fills_only_32() kernel attributes {known_block_size = array<i32: 96, 1, 1>} {
    // expected-error @below {{lacks lanes 32-63 of its last 64-lane warp [entry]}}
    // expected-note @below {{or claim '!warp.lanes<all, 32>', '!warp.tile<32>' or}}
    %w = warp.entry : !warp.lanes<all>
    gpu.return
  }
}

// -----
gpu.module @m {
  gpu.func @unknown_block() kernel {
    // expected-error @below {{but the block size is not known [entry]}}
    // expected-note @below {{state it with 'known_block_size'}}
    %w = warp.entry : !warp.tile<8>
    gpu.return
  }
}

// -----
gpu.module @m {
  gpu.func @huge_block() kernel attributes {known_block_size = array<i32: 65536, 65536, 1>} {
    // expected-error @below {{needs a block of 1 to 1024 threads [entry]}}
    %w = warp.entry : !warp.lanes<all>
    gpu.return
  }
}

// -----
gpu.module @m {
  gpu.func @subset() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    // expected-error @below {{the other lanes run too [entry]}}
    // expected-note @below {{claim 'all' and split it}}
    %w = warp.entry : !warp.lanes<even>
    gpu.return
  }
}

// -----
gpu.module @m {
  gpu.func @twice() kernel {
    // expected-note @below {{use the handle from this one}}
    %a = warp.entry : !warp.lanes<dyn>
    // expected-error @below {{appears twice in one kernel [entry]}}
    %b = warp.entry : !warp.lanes<dyn>
    gpu.return
  }
}

// -----
func.func @not_a_kernel() {
  // expected-error @below {{must stand in the entry block of a kernel or 'gpu.launch' [entry]}}
  // expected-note @below {{a function takes its handle as an argument}}
  %w = warp.entry : !warp.lanes<dyn>
  return
}

// -----
gpu.module @m {
  // expected-error @below {{takes a handle as a kernel argument [entry]}}
  // expected-note @below {{get the handle from 'warp.entry'}}
  gpu.func @argument(%w: !warp.lanes<all>) kernel {
    gpu.return
  }
}

// -----
func.func @captured(%w: !warp.lanes<all>, %n: index) {
  gpu.launch blocks(%x, %y, %z) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%i, %j, %k) in (%bx = %n, %by = %n, %bz = %n) {
    // expected-error @below {{uses a handle from outside its launch [entry]}}
    // expected-note @below {{a 'warp.entry' in the launch}}
    warp.sync %w : !warp.lanes<all>
    gpu.terminator
  }
  return
}

// -----
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
      %w = warp.entry : !warp.lanes<all>
      gpu.return
    }
  }
  func.func @wrong_launch() {
    %c1 = arith.constant 1 : index
    %c48 = arith.constant 48 : index
    // expected-error @below {{starts 48 threads along x, but the kernel states 64 [entry]}}
    // expected-note @below {{launch it with its 'known_block_size'}}
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c48, %c1, %c1)
    return
  }
}
