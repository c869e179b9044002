//===- MaskOps.td - Ops on sets of positions ---------------*- tablegen -*-===//

#ifndef WARP_DIALECT_MASKOPS_TD
#define WARP_DIALECT_MASKOPS_TD

include "warp/Dialect/WarpOpBase.td"

class Warp_MaskOp<string mnemonic, list<Trait> traits = []>
    : Warp_Op<"mask." # mnemonic, traits # [Pure]> {
  let assemblyFormat = "operands attr-dict";
}

def Warp_MaskCountOp : Warp_MaskOp<"count", [Warp_InfersRanges]> {
  let summary = "Counts the positions in a mask";
  let description = [{
    The result is between 0 and the warp width.

    ```mlir
    %count = warp.mask.count %m
    ```
  }];
  let arguments = (ins Warp_MaskType:$mask);
  let results = (outs I32:$result);
}

def Warp_MaskFirstOp : Warp_MaskOp<"first", [Warp_InfersRanges]> {
  let summary = "Gives the lowest position in a mask";
  let description = [{
    The result is -1 if the mask is empty.

    ```mlir
    %first = warp.mask.first %m
    ```
  }];
  let arguments = (ins Warp_MaskType:$mask);
  let results = (outs I32:$result);
}

def Warp_MaskTestOp : Warp_MaskOp<"test"> {
  let summary = "Tells whether a position is in a mask";
  let description = [{
    `position` is unsigned; one past the warp is in no mask.

    ```mlir
    %set = warp.mask.test %m, %i
    ```
  }];
  let arguments = (ins Warp_MaskType:$mask, I32:$position);
  let results = (outs I1:$result);
}

def Warp_MaskCountBelowOp : Warp_MaskOp<"count_below", [Warp_InfersRanges]> {
  let summary = "Counts the positions of a mask below a given one";
  let description = [{
    `position` is unsigned; one past the warp counts the whole mask. With the
    lane's own position, this numbers the lanes of a ballot from 0.

    ```mlir
    %lane = warp.rank %w : !warp.lanes<all>
    %slot = warp.mask.count_below %m, %lane
    ```
  }];
  let arguments = (ins Warp_MaskType:$mask, I32:$position);
  let results = (outs I32:$result);
}

def Warp_MaskBitsOp : Warp_MaskOp<"bits"> {
  let summary = "Gives a mask as an integer, to store it";
  let description = [{
    Bit `i` of the result is set if position `i` is in the mask. The result has
    64 bits at every warp width.

    ```mlir
    %word = warp.mask.bits %m
    ```
  }];
  let arguments = (ins Warp_MaskType:$mask);
  let results = (outs I64:$result);
}

class Warp_MaskSetOp<string mnemonic, string positions, list<Trait> traits>
    : Warp_MaskOp<mnemonic, traits> {
  let summary = "Gives the positions that are in " # positions;
  let description = [{
    ```mlir
    %r = warp.mask.}] # mnemonic # [{ %m, %k
    ```
  }];
  let arguments = (ins Warp_MaskType:$lhs, Warp_MaskType:$rhs);
  let results = (outs Warp_MaskType:$result);
}

def Warp_MaskAndOp
    : Warp_MaskSetOp<"and", "both masks", [Commutative, SameOperandsAndResultType, Idempotent]>;
def Warp_MaskOrOp
    : Warp_MaskSetOp<"or", "either mask", [Commutative, SameOperandsAndResultType, Idempotent]>;
def Warp_MaskXorOp : Warp_MaskSetOp<"xor", "exactly one mask", [Commutative]>;
def Warp_MaskAndNotOp
    : Warp_MaskSetOp<"and_not", "the first mask but not the second", []>;

#endif // WARP_DIALECT_MASKOPS_TD
