// The sum that both versions use: the reduction ladder's grid-stride rung, with a function applied to each element.
#pragma once

#include "../common/block_sum.cuh"
#include "../common/thread_index.cuh"
#include "../common/vector.cuh"

/// Writes this block's share of the sum of term(values[i]).
template <class Term>
__device__ void sum_terms(float* block_sums, const float* values, size_t n, Term term) {
    const size_t vector_count = n / Vector<float>::size;

    float sum = 0;
    for (size_t i = thread_index(); i < vector_count; i += thread_count()) {
        const Vector<float> loaded = reinterpret_cast<const Vector<float>*>(values)[i];
        for (const float value : loaded.element) sum += term(value);
    }
    const size_t leftover = vector_count * Vector<float>::size + thread_index();
    if (leftover < n) sum += term(values[leftover]);

    sum = block_sum(sum);
    if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

/// The last step: one block adds the sums of all the blocks, and takes the root.
__global__ void finish(float* norm, const float* block_sums, int count) {
    float sum = 0;
    for (int k = threadIdx.x; k < count; k += blockDim.x) sum += block_sums[k];
    sum = block_sum(sum);
    if (threadIdx.x == 0) *norm = sqrtf(sum);
}
