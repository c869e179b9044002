add_warp_library(WarpTransforms
  Check.cpp
  PrintUniformity.cpp
  Simplify.cpp
  LINK WarpAnalysis)
