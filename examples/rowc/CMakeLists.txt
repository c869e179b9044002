cmake_minimum_required(VERSION 3.25)
project(Rowc LANGUAGES CXX)

if(NOT TARGET Warp::Pipelines)
  find_package(Warp 0.1 REQUIRED)
endif()

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# TableGen reads the directory's include path.
include_directories(SYSTEM
  ${WARP_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS} ${CMAKE_CURRENT_BINARY_DIR})
set(LLVM_TARGET_DEFINITIONS Row.td)
mlir_tablegen(RowDialect.h.inc -gen-dialect-decls -dialect=row)
mlir_tablegen(RowDialect.cpp.inc -gen-dialect-defs -dialect=row)
mlir_tablegen(RowOps.h.inc -gen-op-decls)
mlir_tablegen(RowOps.cpp.inc -gen-op-defs)
add_custom_target(RowIncGen DEPENDS ${TABLEGEN_OUTPUT})

add_executable(rowc Lowering.cpp Row.cpp rowc.cpp)
add_dependencies(rowc RowIncGen)
target_link_libraries(rowc PRIVATE Warp::Pipelines)
