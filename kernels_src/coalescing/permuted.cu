// Coalescing: a warp reads its own 32 words, in a scrambled order.
//
// The first CUDA GPUs merged a warp's reads only if lane k read word k. Now only the set of sectors counts, and any
// order within it is free.

#include "../common/thread_index.cuh"

/// `input` must be padded to a multiple of 32 elements.
__global__ void permuted(float* output, const float* input, size_t n) {
    const size_t i = thread_index();
    const size_t lane = i % 32;
    // Multiplying by an odd number permutes the remainders modulo 32.
    if (i < n) output[i] = input[i - lane + lane * 13 % 32];
}
