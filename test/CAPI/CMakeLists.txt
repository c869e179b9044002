add_executable(warp-test-capi capi.c)
add_executable(warp-example-sum ${PROJECT_SOURCE_DIR}/examples/capi/sum.c)
add_dependencies(warp-test-capi warp-example-sum)
foreach(program warp-test-capi warp-example-sum)
  set_target_properties(${program} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_compile_options(${program} PRIVATE -Wall -Wextra -Wpedantic
    $<$<BOOL:${WARP_WERROR}>:-Werror>)
  target_link_libraries(${program} PRIVATE Warp::C)
endforeach()
