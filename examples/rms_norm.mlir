// out = in / sqrt(mean(in * in) + epsilon) * weight for each row. A block
// takes one row at a time, so any grid will do.
gpu.module @kernels {
  gpu.func @rms_norm(%in: memref<?x?xf32>, %weight: memref<?xf32>, %epsilon: f32,
                     %out: memref<?x?xf32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %w = warp.entry : !warp.lanes<all>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %rows = memref.dim %in, %c0 : memref<?x?xf32>
    %columns = memref.dim %in, %c1 : memref<?x?xf32>
    %columnsInt = arith.index_castui %columns : index to i32
    %count = arith.uitofp %columnsInt : i32 to f32
    %tid = gpu.thread_id x
    %threads = gpu.block_dim x
    %block = gpu.block_id x
    %blocks = gpu.grid_dim x

    scf.for %row = %block to %rows step %blocks {
      %mine = scf.for %i = %tid to %columns step %threads iter_args(%s = %zero) -> f32 {
        %x = memref.load %in[%row, %i] : memref<?x?xf32>
        %next = math.fma %x, %x, %s : f32
        scf.yield %next : f32
      }
      // The op brings its own workgroup memory and barriers.
      %squares = warp.block.reduce add %w, %mine : !warp.lanes<all>, f32
      %mean = arith.divf %squares, %count : f32
      %padded = arith.addf %mean, %epsilon : f32
      %scale = math.rsqrt %padded : f32

      scf.for %i = %tid to %columns step %threads {
        %x = memref.load %in[%row, %i] : memref<?x?xf32>
        %g = memref.load %weight[%i] : memref<?xf32>
        %normal = arith.mulf %x, %scale : f32
        %y = arith.mulf %normal, %g : f32
        memref.store %y, %out[%row, %i] : memref<?x?xf32>
      }
    }
    gpu.return
  }
}
