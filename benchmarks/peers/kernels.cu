// The whole kernels, with CUB. Each has the arguments, block size, 64-bit indices and precise math
// of its twin in examples/.
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cuda/ptx>

#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads)

constexpr unsigned kAll = ~0u;

template <int Threads> static __device__ size_t globalId() {
  return size_t(blockIdx.x) * Threads + threadIdx.x;
}

KERNEL(128)
void softmax(const float *in, size_t rows, size_t columns, float *out, size_t, size_t outColumns) {
  using Reduce = cub::WarpReduce<float>;
  __shared__ Reduce::TempStorage storage[4];
  size_t row = globalId<128>() / 32, lane = threadIdx.x % 32;
  if (row >= rows)
    return;
  Reduce reduce(storage[threadIdx.x / 32]);
  in += row * columns;
  out += row * outColumns;

  float max = -INFINITY;
  for (size_t i = lane; i < columns; i += 32)
    max = fmaxf(max, in[i]);
  max = __shfl_sync(kAll, reduce.Reduce(max, [](float a, float b) { return fmaxf(a, b); }), 0);

  float sum = 0;
  for (size_t i = lane; i < columns; i += 32)
    sum += out[i] = expf(in[i] - max);
  sum = __shfl_sync(kAll, reduce.Sum(sum), 0);

  for (size_t i = lane; i < columns; i += 32)
    out[i] /= sum;
}

KERNEL(128)
void rms_norm(const float *in, size_t rows, size_t columns, const float *weight, size_t,
              float epsilon, float *out, size_t, size_t outColumns) {
  using Reduce = cub::BlockReduce<float, 128>;
  __shared__ Reduce::TempStorage storage;
  __shared__ float sharedScale;
  for (size_t row = blockIdx.x; row < rows; row += gridDim.x) {
    float mine = 0;
    for (size_t i = threadIdx.x; i < columns; i += 128)
      mine = fmaf(in[row * columns + i], in[row * columns + i], mine);
    // The barrier below also makes it safe to reuse the storage for the next row.
    float squares = Reduce(storage).Sum(mine);
    if (threadIdx.x == 0)
      sharedScale = rsqrtf(squares / float(unsigned(columns)) + epsilon);
    __syncthreads();
    float scale = sharedScale;
    for (size_t i = threadIdx.x; i < columns; i += 128)
      out[row * outColumns + i] = in[row * columns + i] * scale * weight[i];
  }
}

KERNEL(256) void two_stage_sum(const float *in, size_t n, float *partial, size_t) {
  using Reduce = cub::BlockReduce<float, 256>;
  __shared__ Reduce::TempStorage storage;
  float mine = 0;
  for (size_t i = globalId<256>(); i < n; i += size_t(gridDim.x) * 256)
    mine += in[i];
  float total = Reduce(storage).Sum(mine);
  if (threadIdx.x == 0)
    partial[blockIdx.x] = total;
}

// A ballot costs less than a WarpScan of the flags, which leaves CUB only the broadcast.
KERNEL(128) void compact(const int *in, size_t n, int *out, size_t, unsigned *count) {
  size_t i = globalId<128>();
  int v = i < n ? in[i] : 0;
  unsigned kept = __ballot_sync(kAll, v > 0), start = 0;
  if (threadIdx.x % 32 == 0)
    start = atomicAdd(count, __popc(kept));
  start = cub::ShuffleIndex<32>(start, 0, kAll);
  if (v > 0)
    out[start + __popc(kept & cuda::ptx::get_sreg_lanemask_lt())] = v;
}
