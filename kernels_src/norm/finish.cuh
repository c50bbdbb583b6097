#pragma once

#include "../common/block_sum.cuh"

/// The last step of both versions: one block adds the sums of all the blocks, and takes the root.
__global__ void finish(float* norm, const float* block_sums, int count) {
    float sum = 0;
    for (int k = threadIdx.x; k < count; k += blockDim.x) sum += block_sums[k];
    sum = block_sum(sum);
    if (threadIdx.x == 0) *norm = sqrtf(sum);
}
