add_subdirectory(warp-opt)
