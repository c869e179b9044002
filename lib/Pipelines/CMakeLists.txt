add_warp_library(WarpPipelines
  Pipelines.cpp
  Registration.cpp
  LINK WarpConversion)
