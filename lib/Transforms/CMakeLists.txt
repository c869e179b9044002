add_warp_library(WarpTransforms
  Check.cpp
  Simplify.cpp
  LINK WarpAnalysis)
