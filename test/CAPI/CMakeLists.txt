add_executable(warp-test-capi capi.c)
set_target_properties(warp-test-capi PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(warp-test-capi PRIVATE -Wall -Wextra -Wpedantic
  $<$<BOOL:${WARP_WERROR}>:-Werror>)
target_link_libraries(warp-test-capi PRIVATE Warp::C)
