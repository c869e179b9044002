//===- CollectiveOps.td - Ops that move data across lanes --*- tablegen -*-===//

#ifndef WARP_DIALECT_COLLECTIVEOPS_TD
#define WARP_DIALECT_COLLECTIVEOPS_TD

include "warp/Dialect/WarpOpBase.td"

def Warp_ShuffleOp : Warp_CollectiveOp<"shuffle", [Warp_InfersRanges,
    AllTypesMatch<["value", "result"]>,
    OptionalTypesMatchWith<"the fallback has the type of the value",
                           "value", "fallback", "$_self">]> {
  let summary = "Reads the value of another position";
  let description = [{
    With `size` as the tile size on a tile and the warp width otherwise, and
    `offset` as an unsigned number, a lane reads from:

    | Mode | Source position | Past the edge |
    |---|---|---|
    | `xor` | `(position ^ offset) % size` | |
    | `idx` | `offset % size` | |
    | `rotate` | `(position + offset) % size` | |
    | `up` | `position - offset` | `fallback` if given, else its own value |
    | `down` | `position + offset` | `fallback` if given, else its own value |

    On a handle other than `all` or a tile, the source may be outside the group.
    Write `within` to have the compiler prove that it is not, or `or` to give
    such lanes `fallback`. Rules: `executing`, `uniform`, `source`.

    ```mlir
    %partner = warp.shuffle xor %w, %x, %n : !warp.lanes<all>, f32
    %next = warp.shuffle down %w, %i, %n or %n : !warp.lanes<all>, i32
    ```
  }];
  let arguments = (ins Warp_ShuffleModeAttr:$mode, Warp_Handle:$handle,
                       Warp_Payload:$value, I32:$offset,
                       Optional<Warp_Payload>:$fallback, UnitAttr:$within);
  let results = (outs Warp_Payload:$result);
  let builders = [
    OpBuilder<(ins "::mlir::warp::ShuffleMode":$mode, "::mlir::Value":$handle,
                   "::mlir::Value":$value, "::mlir::Value":$offset), [{
      build($_builder, $_state, mode, handle, value, offset,
            /*fallback=*/::mlir::Value());
    }]>
  ];
  let assemblyFormat = [{
    custom<Keyword>($mode) $handle `,` $value `,` $offset (`within` $within^)?
    (`or` $fallback^)? attr-dict `:` type($handle) `,` type($value)
  }];
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

class Warp_UnaryCollectiveOp<string mnemonic>
    : Warp_CollectiveOp<mnemonic, [AllTypesMatch<["value", "result"]>,
                                   Warp_InfersRanges]> {
  let assemblyFormat = [{
    $handle `,` $value attr-dict `:` type($handle) `,` type($value)
  }];
  let hasCanonicalizeMethod = 1;
}

def Warp_BroadcastOp : Warp_UnaryCollectiveOp<"broadcast"> {
  let summary = "Gives every lane the value of the group's first lane";
  let description = [{
    The result is uniform over `handle`. Rules: `executing`, `uniform`.

    ```mlir
    %first = warp.broadcast %w, %x : !warp.lanes<all>, f32
    ```
  }];
  let arguments = (ins Warp_Handle:$handle, Warp_Payload:$value);
  let results = (outs Warp_Payload:$result);
}

def Warp_AssumeUniformOp : Warp_UnaryCollectiveOp<"assume_uniform"> {
  let summary = "Takes a value as uniform without proof";
  let description = [{
    An escape for what the checker cannot prove. The result is `value`, and
    counts as uniform over `handle`. The simulator reports a false claim; on a
    GPU the op costs nothing, and a false claim is undefined behaviour. Rules:
    `executing`, `uniform`.

    ```mlir
    %trips = warp.assume_uniform %w, %n : !warp.lanes<all>, i32
    ```
  }];
  let arguments = (ins Warp_Handle:$handle, Warp_Payload:$value);
  let results = (outs Warp_Payload:$result);
}

def Warp_SortOp : Warp_CollectiveOp<"sort", [InferTypeOpAdaptor,
    Warp_InfersRanges]> {
  let summary = "Sorts keys, and values with them, across a group";
  let description = [{
    The lane at position `i` gets the `i`-th key in `order`, and the values that
    came with it. `slt`, `ult` and `olt` put the smallest signed, unsigned or
    float key first; `sgt`, `ugt` and `ogt` the largest. NaN keys come last in
    both directions, and `-0.0` ties with `0.0`. The sort is stable: keys that
    tie keep their lane order.

    `handle` is `all` or a tile. Rules: `executing`, `uniform`, `source`.

    ```mlir
    %key, %from = warp.sort ogt %w, %x, %i : !warp.lanes<all>, f32, i32
    ```
  }];
  let arguments = (ins Warp_SortOrderAttr:$order, Warp_Handle:$handle,
                       Warp_Payload:$key, Variadic<Warp_Payload>:$values);
  let results = (outs Warp_Payload:$sortedKey,
                      Variadic<Warp_Payload>:$sortedValues);
  let assemblyFormat = [{
    custom<Keyword>($order) $handle `,` $key (`,` $values^)? attr-dict
    `:` type($handle) `,` type($key) (`,` type($values)^)?
  }];
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Warp_VoteOp : Warp_CollectiveOp<"vote"> {
  let summary = "Tells whether a predicate holds in all or any lanes";
  let description = [{
    The result is uniform over `handle`. Rules: `executing`, `uniform`.

    ```mlir
    %more = warp.vote any %w, %p : !warp.lanes<all>
    ```
  }];
  let arguments = (ins Warp_VoteModeAttr:$mode, Warp_Handle:$handle,
                       I1:$predicate);
  let results = (outs I1:$result);
  let assemblyFormat = [{
    custom<Keyword>($mode) $handle `,` $predicate attr-dict `:` type($handle)
  }];
  let hasCanonicalizeMethod = 1;
}

def Warp_BallotOp : Warp_CollectiveOp<"ballot", [Warp_NamesResults]> {
  let summary = "Collects one bit from each lane of a group";
  let description = [{
    Gives each lane the positions of its group whose `predicate` is true. Lanes
    outside the group are never in the mask. Rules: `executing`, `uniform`.

    ```mlir
    %busy = warp.ballot %w, %p : !warp.lanes<all>
    ```
  }];
  let arguments = (ins Warp_Handle:$handle, I1:$predicate);
  let results = (outs Warp_MaskType:$mask);
  let assemblyFormat = "$handle `,` $predicate attr-dict `:` type($handle)";
  let hasCanonicalizeMethod = 1;
}

def Warp_MatchOp : Warp_CollectiveOp<"match", [Warp_NamesResults]> {
  let summary = "Finds the lanes of a group that hold the same value";
  let description = [{
    Gives each lane the positions of its group whose `value` has the same bits
    as its own, so `-0.0` differs from `0.0` and a NaN matches itself. Rules:
    `executing`, `uniform`.

    ```mlir
    %peers = warp.match %w, %i : !warp.lanes<all>, i32
    ```
  }];
  let arguments = (ins Warp_Handle:$handle, Warp_Payload:$value);
  let results = (outs Warp_MaskType:$mask);
  let assemblyFormat = [{
    $handle `,` $value attr-dict `:` type($handle) `,` type($value)
  }];
  let hasCanonicalizeMethod = 1;
}

def Warp_ElectOp : Warp_CollectiveOp<"elect", [Warp_NamesResults]> {
  let summary = "Picks the first lane of each group";
  let description = [{
    The result is true in the group's first lane and false in the others.
    Rules: `executing`, `uniform`.

    ```mlir
    %leader = warp.elect %w : !warp.lanes<all>
    ```
  }];
  let arguments = (ins Warp_Handle:$handle);
  let results = (outs I1:$result);
  let assemblyFormat = "$handle attr-dict `:` type($handle)";
  let hasCanonicalizeMethod = 1;
}

def Warp_SyncOp : Warp_CollectiveOp<"sync", [], Warp_OrdersMemory> {
  let summary = "Orders memory within a group";
  let description = [{
    What a lane wrote before the op is visible to its group after it. No other
    warp-level op orders memory, `warp.merge` included. Rules: `executing`,
    `uniform`.

    ```mlir
    warp.sync %w : !warp.lanes<all>
    ```
  }];
  let arguments = (ins Warp_Handle:$handle);
  let assemblyFormat = "$handle attr-dict `:` type($handle)";
}

def Warp_BlockBroadcastOp : Warp_BlockOp<"broadcast", [Warp_InfersRanges,
    AllTypesMatch<["value", "result"]>]> {
  let summary = "Gives every thread the value of the block's first thread";
  let description = [{
    The result is uniform over the block. `warp.block.reduce` describes what all
    block-wide ops need.

    ```mlir
    %first = warp.block.broadcast %w, %x : !warp.lanes<all>, f32
    ```
  }];
  let arguments = (ins Warp_Handle:$handle, Warp_Payload:$value);
  let results = (outs Warp_Payload:$result);
  let assemblyFormat = [{
    $handle `,` $value attr-dict `:` type($handle) `,` type($value)
  }];
  let hasCanonicalizeMethod = 1;
}

def Warp_BlockVoteOp : Warp_BlockOp<"vote"> {
  let summary = "Tells whether a predicate holds in all or any threads";
  let description = [{
    The result is uniform over the block. `warp.block.reduce` describes what all
    block-wide ops need.

    ```mlir
    %done = warp.block.vote all %w, %p : !warp.lanes<all>
    ```
  }];
  let arguments = (ins Warp_VoteModeAttr:$mode, Warp_Handle:$handle,
                       I1:$predicate);
  let results = (outs I1:$result);
  let assemblyFormat = [{
    custom<Keyword>($mode) $handle `,` $predicate attr-dict `:` type($handle)
  }];
  let hasCanonicalizeMethod = 1;
}

#endif // WARP_DIALECT_COLLECTIVEOPS_TD
