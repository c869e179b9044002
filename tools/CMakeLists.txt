add_subdirectory(warp-compile)
add_subdirectory(warp-fuzz)
add_subdirectory(warp-opt)
add_subdirectory(warp-run)

foreach(tool warp-compile warp-opt warp-run)
  warp_export_tool(${tool})
endforeach()
