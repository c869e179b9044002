add_warp_library(WarpPipelines
  Compile.cpp
  Pipelines.cpp
  Registration.cpp
  LINK WarpConversion)
