# Programs of the test suite, built against an installed warp.
cmake_minimum_required(VERSION 3.25)
project(Installed LANGUAGES C CXX)

find_package(Warp REQUIRED COMPONENTS Analysis C)
set(tests ${CMAKE_CURRENT_SOURCE_DIR}/../../..)

add_executable(c-program ${tests}/CAPI/capi.c)
target_link_libraries(c-program PRIVATE Warp::C)

add_executable(analysis-only ${tests}/Analysis/Inputs/EmbeddedAnalysis.cpp)
target_link_libraries(analysis-only PRIVATE Warp::Analysis)

file(GENERATE OUTPUT paths CONTENT
  "$<TARGET_FILE:Warp::warp-opt>\n$<TARGET_FILE:Warp::Plugin>\n")
