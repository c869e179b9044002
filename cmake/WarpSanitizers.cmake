# Builds everything with AddressSanitizer and UndefinedBehaviorSanitizer.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "WARP_SANITIZE needs Clang")
endif()

# The runtime is shared, so that mlir-opt and Python can preload it.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir
  OUTPUT_VARIABLE runtimes OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(WARP_ASAN_RUNTIME
  NAMES libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so libclang_rt.asan.so
  PATHS ${runtimes} NO_DEFAULT_PATH NO_CACHE REQUIRED)

add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
  -fno-omit-frame-pointer)
set(WARP_SANITIZER_LINK_OPTIONS
  -fsanitize=address,undefined -shared-libsan LINKER:-rpath,${runtimes})
add_link_options(${WARP_SANITIZER_LINK_OPTIONS})
