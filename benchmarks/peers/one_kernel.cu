// The kernel whose compile time is measured. It includes no more of CUB than it needs.
#include <cub/warp/warp_reduce.cuh>

extern "C" __global__ __launch_bounds__(256) void sum_f32(const float *in, float *out) {
  using Reduce = cub::WarpReduce<float>;
  __shared__ Reduce::TempStorage storage[8];
  out[threadIdx.x] = __shfl_sync(~0u, Reduce(storage[threadIdx.x / 32]).Sum(in[threadIdx.x]), 0);
}
