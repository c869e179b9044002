add_warp_tool(warp-time-check warp-time-check.cpp LINK WarpAnalysis)
