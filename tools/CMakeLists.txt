add_subdirectory(warp-opt)
add_subdirectory(warp-run)
