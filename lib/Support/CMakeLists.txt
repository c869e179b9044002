add_warp_library(WarpSupport
  Bytecode.cpp
  Chip.cpp
  Output.cpp
  Source.cpp)
