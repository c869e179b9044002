//===- Pipelines.cpp - From source to device code -------------------------===//

#include "warp/Pipelines/Pipelines.h"

#include "warp/Transforms/Passes.h"

using namespace mlir;

void warp::registerPassesAndPipelines() { registerWarpTransformsPasses(); }
