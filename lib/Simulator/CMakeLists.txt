add_warp_library(WarpSimulator
  AggregateOps.cpp
  Array.cpp
  ControlOps.cpp
  Direct/CollectiveOps.cpp
  Direct/CombiningOps.cpp
  Direct/HandleOps.cpp
  Emulation/Amd.cpp
  Emulation/Nvidia.cpp
  FloatOps.cpp
  GpuOps.cpp
  IntegerOps.cpp
  Machine.cpp
  MemoryOps.cpp
  MemRefViewOps.cpp
  Npy.cpp
  Numbers.cpp
  Simulator.cpp
  Translator.cpp
  LINK WarpAnalysis WarpDialect WarpSupport)
# A fused multiply-add on the host would change float results.
target_compile_options(WarpSimulator PRIVATE -ffp-contract=off)

# Apart, so that the simulator itself links nothing of the compiler.
add_warp_library(WarpSimulatorLoader Loader.cpp LINK WarpPipelines WarpSimulator)
