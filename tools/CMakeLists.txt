add_subdirectory(warp-compile)
add_subdirectory(warp-fuzz)
add_subdirectory(warp-opt)
add_subdirectory(warp-run)
