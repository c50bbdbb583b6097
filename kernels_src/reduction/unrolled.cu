// Sum, rung 6: tell the compiler the block size.
//
// With the size a template argument, the tree's loop unrolls completely. Its counter, its test and its jump disappear,
// and each distance becomes a constant offset inside a load instruction.
//
// This is as far as polishing the tree goes: a block still builds a whole tree for just two elements a thread.

#include "../common/block_sum.cuh"
#include "load_pair.cuh"

template <class T, unsigned BLOCK>
__global__ void unrolled(T* block_sums, const T* values, size_t n) {
    static_assert(BLOCK >= 2 * warp_size && (BLOCK & (BLOCK - 1)) == 0, "the tree halves BLOCK down to two warps");
    __shared__ T sums[BLOCK];
    const unsigned t = threadIdx.x;

    sums[t] = load_pair(values, n, BLOCK);
    __syncthreads();

#pragma unroll
    for (unsigned distance = BLOCK / 2; distance > warp_size; distance /= 2) {
        if (t < distance) sums[t] += sums[t + distance];
        __syncthreads();
    }

    if (t >= warp_size) return;
    const T sum = warp_sum(sums[t] + sums[t + warp_size]);
    if (t == 0) block_sums[blockIdx.x] = sum;
}
