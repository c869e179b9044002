//===- HandleOps.td - Ops that make and use handles --------*- tablegen -*-===//

#ifndef WARP_DIALECT_HANDLEOPS_TD
#define WARP_DIALECT_HANDLEOPS_TD

include "mlir/Interfaces/ControlFlowInterfaces.td"
include "warp/Dialect/WarpOpBase.td"

def Warp_EntryOp : Warp_Op<"entry", [Warp_HoldsLanes, Warp_NamesResults]> {
  let summary = "Gives the handle of the lanes that start a kernel";
  let description = [{
    Stands once in the entry block of a kernel or a `gpu.launch`. The kernel
    claims the warp widths of the result type.

    The type may be `all` or `tile<N>` only if the block size is known and is a
    multiple of every claimed width, or of `N`. It may always be `dyn`: the
    threads that the block has in this warp. Rules: `entry`, `width`.

    ```mlir
    gpu.module @kernels {
      gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
        %w = warp.entry : !warp.lanes<all>
        gpu.return
      }
    }
    ```
  }];
  let results = (outs Warp_Handle:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Warp_DivergeOp : Warp_Op<"diverge", [Warp_HoldsLanes, Warp_NamesResults,
    InferTypeOpAdaptor]> {
  let summary = "Splits each group of a handle in two";
  let description = [{
    `inside` has the lanes that are in the set `by`, whose `condition` is true,
    or whose position is in their run-time mask; `outside` has the others. Sets
    always mean lane numbers, and one with a mask needs a pinned width.

    The halves of a static set by a static set are static, and neither may be
    empty. All other halves are `dyn`. Until a `warp.merge` in the same block
    restores `handle`, no name or view of its lanes can be used. Rules:
    `diverge`, `linear`, `executing`, `uniform`.

    ```mlir
    %even, %odd = warp.diverge %w by even : !warp.lanes<all>
    %yes, %no = warp.diverge %even if %p : !warp.lanes<even>
    %in, %out = warp.diverge %odd by %m : !warp.lanes<odd>
    %even2 = warp.merge %yes, %no : !warp.lanes<dyn>, !warp.lanes<dyn>
    %odd2 = warp.merge %in, %out : !warp.lanes<dyn>, !warp.lanes<dyn>
    %w2 = warp.merge %even2, %odd2 : !warp.lanes<even>, !warp.lanes<odd>
    ```
  }];
  let arguments = (ins Warp_Handle:$handle,
                       Optional<AnyTypeOf<[I1, Warp_MaskType]>>:$condition,
                       OptionalAttr<Warp_LaneSetAttr>:$by);
  let results = (outs Warp_LanesType:$inside, Warp_LanesType:$outside);
  let assemblyFormat = [{
    $handle custom<Split>($condition, type($condition), $by, attr-dict,
                          type($handle))
  }];
  let hasVerifier = 1;
}

def Warp_OnOp : Warp_Op<"on", [Warp_HoldsLanes, RecursiveMemoryEffects,
    NoRegionArguments, SingleBlockImplicitTerminator<"YieldOp">,
    DeclareOpInterfaceMethods<RegionBranchOpInterface,
                              ["getRegionInvocationBounds"]>]> {
  let summary = "Runs a region on the lanes of a handle";
  let description = [{
    Only the lanes of `handle` run the region, and inside it that handle is the
    executing one. The results are what the region yields, and exist only in
    those lanes. Rules: `executing`, `defined`.

    ```mlir
    %even, %odd = warp.diverge %w by even : !warp.lanes<all>
    %sum = warp.on %even : !warp.lanes<even> -> f32 {
      %s = warp.reduce add %even, %x : !warp.lanes<even>, f32
      warp.yield %s : f32
    }
    %w2, %r = warp.merge %even(%sum), %odd(%x)
        : !warp.lanes<even>, !warp.lanes<odd> -> f32
    ```
  }];
  let arguments = (ins Warp_Handle:$handle);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $handle `:` type($handle) (`->` type($results)^)? attr-dict-with-keyword
    $region
  }];
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Warp_YieldOp : Warp_Op<"yield", [Pure, Terminator, ReturnLike,
    ParentOneOf<["OnOp", "ReduceOp", "ScanOp", "BlockReduceOp",
                 "BlockScanOp"]>]> {
  let summary = "Ends a region with its results";
  let description = [{
    Ends the region of a `warp.on` or a combiner. A `warp.on` without results
    may leave it out. It never yields a handle (rule `linear`).

    ```mlir
    %next = warp.on %w : !warp.lanes<all> -> i32 {
      %s = arith.addi %i, %n : i32
      warp.yield %s : i32
    }
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ /* yields nothing */ }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Warp_MergeOp : Warp_Op<"merge", [Warp_HoldsLanes, SameVariadicOperandSize,
    Warp_NamesResults, Warp_InfersRanges]> {
  let summary = "Joins two halves and their values";
  let description = [{
    `result` is the union of two live halves that were made in this block. Each
    lane of it gets the values of its own side. No memory is ordered.

    Static halves regroup in any order. A `dyn` half merges only with its
    sibling, and the result has the type of the handle that was split. Once a
    set is restored, its older names and views are valid again. Rules: `merge`,
    `defined`.

    ```mlir
    %yes, %no = warp.diverge %w if %p : !warp.lanes<all>
    %w2, %r = warp.merge %yes(%i), %no(%n)
        : !warp.lanes<dyn>, !warp.lanes<dyn> -> i32
    ```
  }];
  let arguments = (ins Warp_Handle:$lhs, Variadic<AnyType>:$lhsValues,
                       Warp_Handle:$rhs, Variadic<AnyType>:$rhsValues);
  let results = (outs Warp_Handle:$result, Variadic<AnyType>:$values);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$lhs, "::mlir::Value":$rhs,
                   CArg<"::mlir::ValueRange", "{}">:$lhsValues,
                   CArg<"::mlir::ValueRange", "{}">:$rhsValues)>
  ];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Warp_TileOp : Warp_Op<"tile", [Warp_ReadsLanes, Warp_NamesResults]> {
  let summary = "Views the same lanes as aligned tiles";
  let description = [{
    A *view* names the same lanes as `handle`, here in smaller groups, and is
    usable whenever `handle` is. `handle` must be a static set made of whole
    tiles at every claimed width, or a tile that is at least as large.

    ```mlir
    %t16 = warp.tile %w : !warp.lanes<all> -> !warp.tile<16>
    %t8 = warp.tile %t16 : !warp.tile<16> -> !warp.tile<8>
    ```
  }];
  let arguments = (ins Warp_Handle:$handle);
  let results = (outs Warp_TileType:$result);
  let assemblyFormat = "$handle attr-dict `:` type($handle) `->` qualified(type($result))";
  let extraClassDeclaration = [{
    /// The lanes that a static `handle` lacks to fill its tiles at `width`.
    uint64_t getMissingLanes(unsigned width);
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Warp_EraseOp : Warp_Op<"erase", [Warp_ReadsLanes, Warp_NamesResults]> {
  let summary = "Views a handle with a type that says less";
  let description = [{
    The groups stay the same. The result is `dyn`, or the portable set that
    equals a pinned one at its width. It lets one function serve many callers.

    ```mlir
    %any = warp.erase %w : !warp.lanes<all> -> !warp.lanes<dyn>
    ```
  }];
  let arguments = (ins Warp_Handle:$handle);
  let results = (outs Warp_LanesType:$result);
  let assemblyFormat = "$handle attr-dict `:` type($handle) `->` qualified(type($result))";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Warp_AscribeOp : Warp_CollectiveOp<"ascribe", [Warp_NamesResults]> {
  let summary = "Views a `dyn` handle as a static set or a tile, or traps";
  let description = [{
    An escape for what the checker cannot prove. Each lane compares its group
    with the one that the result type gives it, and traps if they differ.
    Rules: `executing`, `uniform`, `width`.

    ```mlir
    %any = warp.erase %w : !warp.lanes<all> -> !warp.lanes<dyn>
    %all = warp.ascribe %any : !warp.lanes<dyn> -> !warp.lanes<all>
    ```
  }];
  let arguments = (ins Warp_Handle:$handle);
  let results = (outs Warp_Handle:$result);
  let assemblyFormat = "$handle attr-dict `:` type($handle) `->` type($result)";
  let hasVerifier = 1;
}

def Warp_GroupOp : Warp_CollectiveOp<"group", [InferTypeOpAdaptor,
    Warp_NamesResults]> {
  let summary = "Views the lanes with equal labels as groups";
  let description = [{
    A lane's group in the `dyn` result is the lanes of its group in `handle`
    whose `label` has the same bits. Rules: `executing`, `uniform`.

    ```mlir
    %bin = warp.group %w by %i : !warp.lanes<all>, i32
    %hits = warp.size %bin : !warp.lanes<dyn>
    ```
  }];
  let arguments = (ins Warp_Handle:$handle, Warp_Payload:$label);
  let results = (outs Warp_LanesType:$result);
  let assemblyFormat = [{
    $handle `by` $label attr-dict `:` type($handle) `,` type($label)
  }];
  let hasCanonicalizeMethod = 1;
}

class Warp_QueryOp<string mnemonic>
    : Warp_Op<mnemonic, [Warp_ReadsLanes, Warp_NamesResults, Warp_InfersRanges]> {
  let arguments = (ins Warp_Handle:$handle);
  let results = (outs I32:$result);
  let assemblyFormat = "$handle attr-dict `:` type($handle)";
}

def Warp_RankOp : Warp_QueryOp<"rank"> {
  let summary = "Counts the lanes of the group below this one";
  let description = [{
    On `all` and on a tile this is the lane's position. It waits for no lane. On
    a `dyn` half, the result exists only in that half (rule `defined`).

    ```mlir
    %rank = warp.rank %w : !warp.lanes<all>
    ```
  }];
}

def Warp_SizeOp : Warp_QueryOp<"size"> {
  let summary = "Counts the lanes of the group";
  let description = [{
    The result is uniform over `handle`. It waits for no lane. On a `dyn` half,
    the result exists only in that half (rule `defined`).

    ```mlir
    %size = warp.size %w : !warp.lanes<all>
    ```
  }];
  let hasFolder = 1;
}

#endif // WARP_DIALECT_HANDLEOPS_TD
