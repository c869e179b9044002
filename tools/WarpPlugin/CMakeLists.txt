add_library(WarpPlugin MODULE WarpPlugin.cpp)
target_link_libraries(WarpPlugin PRIVATE WarpPipelines)
warp_configure_target(WarpPlugin)
warp_set_install_rpath(WarpPlugin LIBDIR)
# An empty DEFINE_SYMBOL keeps the flags those of the precompiled header.
set_target_properties(WarpPlugin PROPERTIES
  PREFIX "" DEFINE_SYMBOL "" EXPORT_NAME Plugin
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_library(Warp::Plugin ALIAS WarpPlugin)
if(WARP_INSTALL)
  install(TARGETS WarpPlugin EXPORT WarpTargets
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT Tools)
endif()
