// Coalescing: neighbouring lanes read words that are `stride` apart, starting at `offset`.
//
// Memory is fetched in aligned sectors of 32 bytes, and a warp pays for every sector that any of its lanes touches.
//
//   stride 1             4 sectors, every byte used
//   stride 2             8 sectors, half of each used
//   stride 8 and up     32 sectors, one word of each used
//   stride 1, offset 1   5 sectors; the next warp wants the rest of the fifth, and finds it in the cache
//
// Reading one field from an array of structs is a strided read, which is why GPU code prefers a struct of arrays.

#include "../common/thread_index.cuh"

__global__ void strided(float* output, const float* input, size_t n, size_t stride, size_t offset) {
    const size_t i = thread_index();
    if (i < n) output[i] = input[i * stride + offset];
}
