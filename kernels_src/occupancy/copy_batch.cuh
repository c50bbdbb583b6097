#pragma once

/// Copies LOADS elements a thread, loading all of them before it stores any. The pointers are not __restrict__, so the
/// compiler must keep that order, and must hold all the values at once.
template <int LOADS>
__device__ void copy_batch(float* output, const float* input, size_t n) {
    // A warp copies LOADS consecutive runs of 32 words, which makes every address a constant offset from the first.
    const size_t thread = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    const size_t first = thread / 32 * (32 * LOADS) + thread % 32;

    if (first + 32 * (LOADS - 1) >= n) {  // The ragged end of the array.
        for (size_t i = first; i < n; i += 32) output[i] = input[i];
        return;
    }

    float values[LOADS];
#pragma unroll
    for (int k = 0; k < LOADS; ++k) values[k] = input[first + 32 * k];
#pragma unroll
    for (int k = 0; k < LOADS; ++k) output[first + 32 * k] = values[k];
}
