!view = memref<8xi8, strided<[?], offset: ?>>
gpu.module @m {
  gpu.func @probe(%open: memref<?x3x?xi8>, %view: !view, %out: memref<3xi8>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %a = memref.load %open[%c1, %c2, %c3] : memref<?x3x?xi8>
    %b = memref.load %view[%c2] : !view
    %rows = memref.dim %open, %c0 : memref<?x3x?xi8>
    %c = arith.index_cast %rows : index to i8
    memref.store %a, %out[%c0] : memref<3xi8>
    memref.store %b, %out[%c1] : memref<3xi8>
    memref.store %c, %out[%c2] : memref<3xi8>
    gpu.return
  }
}
