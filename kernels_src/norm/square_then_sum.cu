// Euclidean norm, rung 1: two library-style operations, one after the other.
//
// One kernel squares the vector and another sums the squares, as `sqrt(sum(x * x))` does in an array language. Each is
// a good kernel, but the squares go out to memory and come back: three words move for each element, where one would do.

#include "../common/thread_index.cuh"
#include "finish.cuh"

__global__ void square(float* squares, const float* x, size_t n) {
    for (size_t i = thread_index(); i < n; i += thread_count()) squares[i] = x[i] * x[i];
}

__global__ void sum_by_block(float* block_sums, const float* values, size_t n) {
    float sum = 0;
#pragma unroll 4
    for (size_t i = thread_index(); i < n; i += thread_count()) sum += values[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}
