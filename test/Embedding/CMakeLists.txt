add_warp_tool(warp-test-builders Inputs/Builders.cpp LINK WarpDialect)
add_warp_tool(warp-test-threads Inputs/Threads.cpp LINK WarpPipelines WarpSimulatorLoader)

# Linked into programs that the tests generate, which have no sanitizers.
add_library(WarpTestRuntime STATIC Inputs/runtime.c)
target_compile_options(WarpTestRuntime PRIVATE $<$<BOOL:${WARP_SANITIZE}>:-fno-sanitize=all>)

# The front end is also built here, for the linters and the docs.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/rowc rowc)
warp_configure_executable(rowc)
add_dependencies(WarpGeneratedHeaders RowIncGen)

add_dependencies(check-warp rowc warp-test-builders warp-test-threads WarpTestRuntime)
