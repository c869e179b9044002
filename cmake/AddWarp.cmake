# How every library and tool of the project is compiled.

# TableGen reads the directory's include path.
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
include_directories(${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include)

# What find_package(Warp) sets, for a project that adds this one as a folder.
set(WARP_INCLUDE_DIRS ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include
  CACHE INTERNAL "Folders of warp's headers and .td files")

if(WARP_SANITIZE)
  include(WarpSanitizers)
endif()

add_library(WarpOptions INTERFACE)
target_link_libraries(WarpOptions INTERFACE MLIR LLVM)
target_compile_options(WarpOptions INTERFACE
  -fno-exceptions -Wall -Wextra -Wno-unused-parameter
  $<$<BOOL:${WARP_WERROR}>:-Werror>
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
# Inline code in MLIR's headers must see the same layouts as the library.
if(NOT LLVM_ENABLE_ASSERTIONS)
  target_compile_definitions(WarpOptions INTERFACE NDEBUG)
endif()
# Lets ccache reuse objects that were built with an equal precompiled header.
target_compile_options(WarpOptions INTERFACE
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

if(WARP_PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
  add_library(WarpPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
  target_link_libraries(WarpPrecompiled PRIVATE WarpOptions)
  target_precompile_headers(WarpPrecompiled PRIVATE
    <mlir/Dialect/Arith/IR/Arith.h>
    <mlir/Dialect/Func/IR/FuncOps.h>
    <mlir/Dialect/GPU/IR/GPUDialect.h>
    <mlir/Dialect/LLVMIR/LLVMDialect.h>
    <mlir/Dialect/Math/IR/Math.h>
    <mlir/Dialect/MemRef/IR/MemRef.h>
    <mlir/Dialect/SCF/IR/SCF.h>
    <mlir/Dialect/Vector/IR/VectorOps.h>
    <mlir/IR/DialectImplementation.h>
    <mlir/Pass/PassManager.h>
    <mlir/Transforms/DialectConversion.h>
    <llvm/ADT/TypeSwitch.h>)
endif()

add_custom_target(WarpGeneratedHeaders)

# Runs mlir-tblgen on TD_FILE once per OUTPUT:FLAG[,FLAG] argument.
function(warp_tablegen td_file)
  set(LLVM_TARGET_DEFINITIONS ${td_file})
  foreach(job IN LISTS ARGN)
    string(REGEX REPLACE "[:,]" ";" job ${job})
    mlir_tablegen(${job})
  endforeach()
  cmake_path(GET td_file STEM stem)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  add_custom_target(Warp${folder}${stem}IncGen DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(WarpGeneratedHeaders Warp${folder}${stem}IncGen)
endfunction()

function(warp_configure_target target)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:WarpOptions>)
  add_dependencies(${target} WarpGeneratedHeaders)
  if(WARP_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM WarpPrecompiled)
  endif()
endfunction()

# Lets the installed TARGET find shared libraries: ours wherever the install is
# moved, and MLIR's where they were at build time.
function(warp_set_install_rpath target folder)
  file(RELATIVE_PATH libraries
    ${CMAKE_INSTALL_FULL_${folder}} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "$ORIGIN/${libraries};${LLVM_LIBRARY_DIR}")
endfunction()

# Offers the library WarpNAME to other projects as Warp::NAME.
function(warp_export_library target)
  string(REGEX REPLACE "^Warp" "" name ${target})
  add_library(Warp::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # The installed package adds the folders of the MLIR that it finds.
  set(system ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/include)
  target_include_directories(${target} SYSTEM INTERFACE "$<BUILD_INTERFACE:${system}>")
  warp_set_install_rpath(${target} LIBDIR)
  target_link_options(${target} INTERFACE ${WARP_SANITIZER_LINK_OPTIONS})
  if(WARP_INSTALL)
    install(TARGETS ${target} EXPORT WarpTargets COMPONENT Development)
    set_property(GLOBAL APPEND PROPERTY WARP_EXPORTED_LIBRARIES ${name})
  endif()
endfunction()

# add_warp_library(WarpNAME sources... [LINK libraries...])
function(add_warp_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK} MLIR LLVM)
  target_compile_features(${name} INTERFACE cxx_std_17)
  if(NOT LLVM_ENABLE_RTTI)
    target_compile_options(${name} INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
  endif()
  warp_configure_target(${name})
  warp_export_library(${name})
endfunction()

function(warp_configure_executable target)
  # The precompiled header is built as PIC, and PIE code cannot share it.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE ${CMAKE_CXX_COMPILE_OPTIONS_PIC})
  warp_configure_target(${target})
endfunction()

# add_warp_tool(NAME sources... LINK libraries...)
function(add_warp_tool name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  warp_configure_executable(${name})
endfunction()

# Offers a tool to other projects as Warp::NAME.
function(warp_export_tool name)
  add_executable(Warp::${name} ALIAS ${name})
  warp_set_install_rpath(${name} BINDIR)
  if(WARP_INSTALL)
    install(TARGETS ${name} EXPORT WarpTargets COMPONENT Tools)
  endif()
endfunction()
