// Kernels that leave their arguments as they are.
gpu.module @m {
  gpu.func @i1(%a: memref<?xi1>) kernel { gpu.return }
  gpu.func @i8(%a: memref<?xi8>) kernel { gpu.return }
  gpu.func @i12(%a: memref<?xi12>) kernel { gpu.return }
  gpu.func @i32(%a: memref<?xi32>) kernel { gpu.return }
  gpu.func @i128(%a: memref<?xi128>) kernel { gpu.return }
  gpu.func @index(%a: memref<?xindex>) kernel { gpu.return }
  gpu.func @f8(%a: memref<?xf8E4M3FN>) kernel { gpu.return }
  gpu.func @scale(%a: memref<?xf8E8M0FNU>) kernel { gpu.return }
  gpu.func @f16(%a: memref<?xf16>) kernel { gpu.return }
  gpu.func @bf16(%a: memref<?xbf16>) kernel { gpu.return }
  gpu.func @f32(%a: memref<?xf32>) kernel { gpu.return }
  gpu.func @f64(%a: memref<?xf64>) kernel { gpu.return }
  gpu.func @cube(%a: memref<?x3x?xi32>) kernel { gpu.return }
  gpu.func @pairs(%a: memref<?xvector<2xi32>>) kernel { gpu.return }
  gpu.func @strided(%a: memref<?xi32, strided<[2]>>) kernel { gpu.return }
  gpu.func @values(%a: i32, %b: f32, %c: vector<2xi8>) kernel { gpu.return }
  gpu.func @record(%a: !llvm.struct<(i32)>) kernel { gpu.return }
}
