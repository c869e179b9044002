add_warp_tool(warp-fuzz
  Campaigns.cpp
  Claims.cpp
  Generator/Collectives.cpp
  Generator/Control.cpp
  Generator/Idioms.cpp
  Generator/Routines.cpp
  Generator/Slips.cpp
  Generator/Splits.cpp
  Generator/Text.cpp
  Generator/Values.cpp
  Mutants.cpp
  Oracle.cpp
  Shrink.cpp
  Workbench.cpp
  Workers.cpp
  warp-fuzz.cpp
  LINK WarpPipelines WarpSimulator ${CMAKE_DL_LIBS})
