find_package(Python REQUIRED COMPONENTS Interpreter)
find_program(WARP_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check-warp
  COMMAND ${WARP_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS warp-opt
  USES_TERMINAL)
