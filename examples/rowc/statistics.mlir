func.func @statistics(%x: memref<?x?xf32>, %sums: memref<?xf32>, %maxima: memref<?xf32>) {
  %r = row.index
  %exists = row.exists %x[%r] : memref<?x?xf32>
  scf.if %exists {
    %sum = row.sum %x[%r] : memref<?x?xf32>
    %max = row.maximum %x[%r] : memref<?x?xf32>
    row.store %sum, %sums[%r] : memref<?xf32>
    row.store %max, %maxima[%r] : memref<?xf32>
  }
  return
}
