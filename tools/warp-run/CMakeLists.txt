add_warp_tool(warp-run Options.cpp warp-run.cpp LINK WarpSimulatorLoader)
