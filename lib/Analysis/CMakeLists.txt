add_warp_library(WarpAnalysis
  CheckHandleUses.cpp
  CheckLiveness.cpp
  CheckSources.cpp
  CheckUniformity.cpp
  CheckWidths.cpp
  Checker.cpp
  DeviceCode.cpp
  Handles.cpp
  IndexBounds.cpp
  Levels.cpp
  Structure.cpp
  ThreadArithmetic.cpp
  ThreadValues.cpp
  Uniformity.cpp
  UniformityOfIndices.cpp
  UniformityOfOps.cpp
  LINK WarpDialect)
