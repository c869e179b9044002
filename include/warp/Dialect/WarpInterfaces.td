//===- WarpInterfaces.td - Op interfaces -------------------*- tablegen -*-===//

#ifndef WARP_DIALECT_WARPINTERFACES_TD
#define WARP_DIALECT_WARPINTERFACES_TD

include "mlir/IR/Interfaces.td"

def Warp_CollectiveOpInterface : OpInterface<"CollectiveOpInterface"> {
  let cppNamespace = "::mlir::warp";
  let description = [{
    An op that every lane of a group must run together. The rules `executing`
    and `uniform` apply to it.
  }];
  let methods = [
    InterfaceMethod<"Returns the handle of the lanes that take part.",
                    "::mlir::Value", "getHandle">
  ];
}

def Warp_CombiningOpInterface : OpInterface<"CombiningOpInterface"> {
  let cppNamespace = "::mlir::warp";
  let description = [{
    A reduction or a scan: it combines values with a built-in kind or, when it
    has none, with a region.
  }];
  let methods = [
    InterfaceMethod<"Returns the built-in combiner, if the op has one.",
                    "std::optional<::mlir::warp::CombiningKind>", "getKind">,
    InterfaceMethod<"Returns the combiner region; empty with a built-in kind.",
                    "::mlir::Region &", "getCombiner">,
    InterfaceMethod<"Returns what each lane contributes.",
                    "::mlir::OperandRange", "getValues">
  ];
}

def Warp_UniformityOpInterface : OpInterface<"UniformityOpInterface"> {
  let cppNamespace = "::mlir::warp";
  let description = [{
    Tells the uniformity analysis about an op of another dialect. Without it,
    the results of an unknown op differ from lane to lane.
  }];
  let methods = [
    InterfaceMethod<"Returns which threads agree on `result`.",
                    "::mlir::warp::DeclaredUniformity", "getResultUniformity",
                    (ins "::mlir::OpResult":$result)>
  ];
}

#endif // WARP_DIALECT_WARPINTERFACES_TD
