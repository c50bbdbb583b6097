// Sum, rung 5: the last warp finishes alone, by shuffles.
//
// Once 64 sums are left, only the first warp has work, yet all the others still go round the loop and wait at six more
// barriers. Here they leave, and the first warp adds the rest in its registers.
//
// Older texts drop the barriers and go on in volatile shared memory, trusting a warp to move in lockstep. Since Volta
// it need not, and that code has a race. Shuffles synchronise the lanes themselves.

#include "../common/block_sum.cuh"
#include "load_pair.cuh"

/// The block size must be a power of two, and 64 or more.
template <class T>
__global__ void warp_shuffle(T* block_sums, const T* values, size_t n) {
    __shared__ T sums[1024];
    const unsigned t = threadIdx.x;

    sums[t] = load_pair(values, n, blockDim.x);
    __syncthreads();

    for (unsigned distance = blockDim.x / 2; distance > warp_size; distance /= 2) {
        if (t < distance) sums[t] += sums[t + distance];
        __syncthreads();
    }

    if (t >= warp_size) return;
    const T sum = warp_sum(sums[t] + sums[t + warp_size]);
    if (t == 0) block_sums[blockIdx.x] = sum;
}
