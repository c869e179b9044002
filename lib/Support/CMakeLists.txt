add_warp_library(WarpSupport
  Chip.cpp
  Source.cpp)
