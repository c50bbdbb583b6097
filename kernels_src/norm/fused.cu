// Euclidean norm, rung 2: square each element on its way into the sum.
//
// The square now lives only in a register. The multiplication is free, since the kernel waits for memory anyway, and a
// third of the bytes should take a third of the time. Fusion is the first thing to try on any chain of memory-bound
// kernels.

#include "sum.cuh"

__global__ void sum_squares_by_block(float* block_sums, const float* x, size_t n) {
    sum_terms(block_sums, x, n, [](float value) { return value * value; });
}
