// Coalescing: each lane reads from a random place.
//
// This is the pattern of hash tables, sparse matrices and graphs. Each lane needs a sector of its own, as with a large
// stride. It is worse still for the memory chips, which are fast only while they stay within an open row, and the
// address has to be loaded before the data can be asked for.

#include "../common/thread_index.cuh"

__global__ void gather(float* output, const float* input, const unsigned* indices, size_t n) {
    const size_t i = thread_index();
    if (i < n) output[i] = input[indices[i]];
}
