//===- CombiningOps.td - Reductions and scans --------------*- tablegen -*-===//

#ifndef WARP_DIALECT_COMBININGOPS_TD
#define WARP_DIALECT_COMBININGOPS_TD

include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/Dialect/Arith/IR/ArithOpsInterfaces.td"
include "warp/Dialect/WarpOpBase.td"

defvar Warp_CombiningTraits = [IsolatedFromAbove, InferTypeOpAdaptor,
                               Warp_CombiningOpInterface,
                               ArithFastMathInterface];

class Warp_Combining {
  dag fastMathArgument = (ins DefaultValuedAttr<Arith_FastMathAttr,
      "::mlir::arith::FastMathFlags::none">:$fastmath);
  string trailingFormat = [{
    (`fastmath` `` $fastmath^)? attr-dict
    `:` type($handle) `,` type($values) ($combiner^)?
  }];
  list<OpBuilder> reduceBuilders = [
    OpBuilder<(ins "::mlir::warp::CombiningKind":$kind, "::mlir::Value":$handle,
                   "::mlir::Value":$value)>,
    OpBuilder<(ins "::mlir::Value":$handle, "::mlir::ValueRange":$values,
                   "::mlir::warp::CombinerBuilderFn":$combine)>
  ];
  list<OpBuilder> scanBuilders = [
    OpBuilder<(ins "::mlir::warp::ScanMode":$mode,
                   "::mlir::warp::CombiningKind":$kind, "::mlir::Value":$handle,
                   "::mlir::Value":$value)>,
    OpBuilder<(ins "::mlir::warp::ScanMode":$mode, "::mlir::Value":$handle,
                   "::mlir::ValueRange":$values, "::mlir::ValueRange":$init,
                   "::mlir::warp::CombinerBuilderFn":$combine)>
  ];
}

def Warp_ReduceOp : Warp_CollectiveOp<"reduce",
    Warp_CombiningTraits # [AttrSizedOperandSegments, Warp_InfersRanges]>,
    Warp_Combining {
  let summary = "Gives every lane the total of its group";
  let description = [{
    `kind` is spelled as in `gpu.subgroup_reduce`, and combines one integer,
    index or float, or a vector of them element by element. Integers wrap. The
    minima and maxima take `-0.0` as less than `0.0`.

    Without `kind`, a region combines one or several values. Its arguments are
    the values of the lower lanes, then those of the higher lanes. It is
    isolated from above and free of effects, thread ids, calls and handles.

    The order is fixed: a balanced tree over lane numbers, neighbours first,
    lower lanes on the left, absent lanes skipped. A float total therefore has
    the same bits in every lane and on every chip of one width, NaN payloads
    aside, and a combiner need not commute. `fastmath<reassoc>` frees the order;
    the lanes still agree.

    With `heads`, the group's first lane and each lane whose flag is true start
    a segment, and a lane gets the total of its segment. Without it the result
    is uniform over `handle`. Rules: `executing`, `uniform`.

    ```mlir
    %sum = warp.reduce add %w, %x : !warp.lanes<all>, f32
    %run = warp.reduce maxsi %w, %i heads %p : !warp.lanes<all>, i32
    %max, %at = warp.reduce %w, %x, %i : !warp.lanes<all>, f32, i32 {
    ^bb0(%a: f32, %aAt: i32, %b: f32, %bAt: i32):
      %later = arith.cmpf ogt, %b, %a : f32
      %best = arith.select %later, %b, %a : f32
      %bestAt = arith.select %later, %bAt, %aAt : i32
      warp.yield %best, %bestAt : f32, i32
    }
    ```
  }];
  let arguments = !con((ins OptionalAttr<Warp_CombiningKindAttr>:$kind,
                            Warp_Handle:$handle, Variadic<Warp_Payload>:$values,
                            Optional<I1>:$heads), fastMathArgument);
  let results = (outs Variadic<Warp_Payload>:$results);
  let regions = (region MaxSizedRegion<1>:$combiner);
  let builders = reduceBuilders;
  let assemblyFormat = [{
    `` custom<Kind>($kind) $handle `,` $values (`heads` $heads^)?
  }] # trailingFormat;
  let hasRegionVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Warp_ScanOp : Warp_CollectiveOp<"scan",
    Warp_CombiningTraits # [AttrSizedOperandSegments]>, Warp_Combining {
  let summary = "Gives every lane the total of the lanes up to it";
  let description = [{
    Combines, as `warp.reduce` does, the lanes of the group up to this one
    (`inclusive`) or below it (`exclusive`). Lane order is kept but the
    bracketing may differ by chip, so the combiner should be associative, and
    float results agree within rounding. With `heads`, each lane whose flag is
    true starts anew.

    An exclusive scan may take `init`, one per value, and with a region it must.
    Each lane puts its own `init` to the left of its prefix, and a first lane
    gets `init` alone. Without `init` a first lane gets 0 for `add`, `or`, `xor`
    and `maxui`, 1 for `mul`, all ones for `and` and `minui`, and otherwise the
    extreme integer or the infinity that loses every comparison.

    `with_total` adds one more result per value: the inclusive total of the last
    lane of the group or segment, without `init`. Without `heads` it is uniform
    over `handle`. Rules: `executing`, `uniform`.

    ```mlir
    %upTo = warp.scan inclusive add %w, %x heads %p : !warp.lanes<all>, f32
    %slot, %count = warp.scan exclusive add %w, %i init %n with_total
        : !warp.lanes<all>, i32
    ```
  }];
  let arguments = !con((ins Warp_ScanModeAttr:$mode,
                            OptionalAttr<Warp_CombiningKindAttr>:$kind,
                            Warp_Handle:$handle, Variadic<Warp_Payload>:$values,
                            Variadic<Warp_Payload>:$init, Optional<I1>:$heads,
                            UnitAttr:$with_total), fastMathArgument);
  let results = (outs Variadic<Warp_Payload>:$results);
  let regions = (region MaxSizedRegion<1>:$combiner);
  let builders = scanBuilders;
  let assemblyFormat = [{
    custom<Keyword>($mode) `` custom<Kind>($kind) $handle `,` $values (`init` $init^)?
    (`heads` $heads^)? (`with_total` $with_total^)?
  }] # trailingFormat # [{
    `` custom<InitTypes>(ref($init), ref(type($values)), type($init))
  }];
  let hasRegionVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Warp_BlockReduceOp : Warp_BlockOp<"reduce",
    Warp_CombiningTraits # [Warp_InfersRanges]>, Warp_Combining {
  let summary = "Gives every thread the total of the block";
  let description = [{
    Combines as `warp.reduce` does, in a balanced tree over linear thread
    numbers, so a float total has the same bits at every warp width. The result
    is uniform over the block.

    Every block-wide op takes `all`, or the `dyn` handle of the kernel's
    `warp.entry`. Like `gpu.barrier`, it must be reached by the whole block. It
    brings its own workgroup memory and barriers, and may be used twice in a row
    or in a loop. It promises no order of the kernel's own memory accesses.
    Rules: `executing`, `uniform`.

    ```mlir
    %sum = warp.block.reduce add %w, %x : !warp.lanes<all>, f32
    ```
  }];
  let arguments = !con((ins OptionalAttr<Warp_CombiningKindAttr>:$kind,
                            Warp_Handle:$handle,
                            Variadic<Warp_Payload>:$values), fastMathArgument);
  let results = (outs Variadic<Warp_Payload>:$results);
  let regions = (region MaxSizedRegion<1>:$combiner);
  let builders = reduceBuilders;
  let assemblyFormat =
      "`` custom<Kind>($kind) $handle `,` $values" # trailingFormat;
  let hasRegionVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Warp_BlockScanOp : Warp_BlockOp<"scan",
    Warp_CombiningTraits # [AttrSizedOperandSegments]>, Warp_Combining {
  let summary = "Gives every thread the total of the threads up to it";
  let description = [{
    Scans as `warp.scan` does, over linear thread numbers. The total is uniform
    over the block. `warp.block.reduce` describes what all block-wide ops need.

    ```mlir
    %slot, %count = warp.block.scan exclusive add %w, %i with_total
        : !warp.lanes<all>, i32
    ```
  }];
  let arguments = !con((ins Warp_ScanModeAttr:$mode,
                            OptionalAttr<Warp_CombiningKindAttr>:$kind,
                            Warp_Handle:$handle, Variadic<Warp_Payload>:$values,
                            Variadic<Warp_Payload>:$init,
                            UnitAttr:$with_total), fastMathArgument);
  let results = (outs Variadic<Warp_Payload>:$results);
  let regions = (region MaxSizedRegion<1>:$combiner);
  let builders = scanBuilders;
  let assemblyFormat = [{
    custom<Keyword>($mode) `` custom<Kind>($kind) $handle `,` $values (`init` $init^)?
    (`with_total` $with_total^)?
  }] # trailingFormat # [{
    `` custom<InitTypes>(ref($init), ref(type($values)), type($init))
  }];
  let hasRegionVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

#endif // WARP_DIALECT_COMBININGOPS_TD
