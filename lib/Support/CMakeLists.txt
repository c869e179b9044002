add_warp_library(WarpSupport
  Chip.cpp
  Output.cpp
  Source.cpp)
