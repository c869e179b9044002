add_warp_tool(warp-opt warp-opt.cpp LINK WarpPipelines WarpSupport)
