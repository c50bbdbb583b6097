// Euclidean norm, rung 2: square each element on its way into the sum.
//
// The square now lives only in a register. The multiplication is free, since the kernel waits for memory anyway, and a
// third of the bytes should take a third of the time. Fusion is the first thing to try on any chain of memory-bound
// kernels.

#include "../common/thread_index.cuh"
#include "finish.cuh"

__global__ void sum_squares_by_block(float* block_sums, const float* x, size_t n) {
    float sum = 0;
#pragma unroll 4
    for (size_t i = thread_index(); i < n; i += thread_count()) sum += x[i] * x[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}
