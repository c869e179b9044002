//===- Row.td - A dialect of row-wise reductions -----------*- tablegen -*-===//

#ifndef ROWC_ROW_TD
#define ROWC_ROW_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "warp/Dialect/WarpInterfaces.td"

def Row_Dialect : Dialect {
  let name = "row";
  let cppNamespace = "::row";
  let summary = "Functions that run once for each row of a matrix";
}

def Row_Matrix : MemRefRankOf<[F32], [2]>;
def Row_Vector : MemRefRankOf<[F32], [1]>;
def Row_DeclaresUniformity
    : DeclareOpInterfaceMethods<Warp_UniformityOpInterface>;

def Row_IndexOp : Op<Row_Dialect, "index", [Pure, Row_DeclaresUniformity]> {
  let summary = "Gives the row of this run, which may be past the last one";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def Row_ExistsOp : Op<Row_Dialect, "exists", [Pure, Row_DeclaresUniformity]> {
  let summary = "Tells whether a matrix has a row";
  let arguments = (ins Row_Matrix:$matrix, Index:$row);
  let results = (outs I1:$result);
  let assemblyFormat = "$matrix `[` $row `]` attr-dict `:` type($matrix)";
}

class Row_ReductionOp<string mnemonic> : Op<Row_Dialect, mnemonic> {
  let summary = "Gives the " # mnemonic # " of a row";
  let arguments = (ins Arg<Row_Matrix, "", [MemRead]>:$matrix, Index:$row);
  let results = (outs F32:$result);
  let assemblyFormat = "$matrix `[` $row `]` attr-dict `:` type($matrix)";
}
def Row_SumOp : Row_ReductionOp<"sum">;
def Row_MaximumOp : Row_ReductionOp<"maximum">;

def Row_StoreOp : Op<Row_Dialect, "store"> {
  let summary = "Writes a row's result";
  let arguments = (ins F32:$value, Arg<Row_Vector, "", [MemWrite]>:$vector,
                       Index:$row);
  let assemblyFormat = [{
    $value `,` $vector `[` $row `]` attr-dict `:` type($vector)
  }];
}

#endif // ROWC_ROW_TD
