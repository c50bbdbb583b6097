// Sum, rung 2: the same additions, made by the first threads of the block.
//
// Thread t now computes which pair is its own, instead of testing whether it has one. The working threads are
// consecutive, so whole warps work or whole warps skip, and the modulo is gone.
//
// The price is in shared memory, which has 32 banks and serves one word from each at a time. Neighbouring lanes now
// touch words 2, 4, 8, ... apart, which crowd into ever fewer banks and are served one after another: bank conflicts.

#include "../common/thread_index.cuh"

/// The block size must be a power of two.
template <class T>
__global__ void interleaved_strided(T* block_sums, const T* values, size_t n) {
    __shared__ T sums[1024];
    const unsigned t = threadIdx.x;
    const size_t i = thread_index();

    sums[t] = i < n ? values[i] : T(0);
    __syncthreads();

    for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
        const unsigned left = 2 * distance * t;
        if (left < blockDim.x) sums[left] += sums[left + distance];
        __syncthreads();
    }

    if (t == 0) block_sums[blockIdx.x] = sums[0];
}
