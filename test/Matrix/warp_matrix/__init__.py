"""Generated kernels that compare the simulator and the lowering with a host reference."""
