// Sum, rung 1: a tree in shared memory, with the working threads chosen by a modulo test.
//
// Each block loads one element a thread and adds them in pairs: neighbours first, then sums 2 apart, 4 apart and so on.
// It writes one sum, and the kernel is launched again on those sums until one is left.
//
//   distance 1:  threads 0 2 4 6 ...
//   distance 2:  threads 0   4   ...
//
// The threads that work are scattered over all the warps. A warp issues an instruction if any of its lanes needs it, so
// every warp pays for each of the first five rounds while ever fewer of its lanes do anything. And `%` by a value that
// the compiler does not know costs some twenty instructions.

#include "../common/thread_index.cuh"

/// The block size must be a power of two.
template <class T>
__global__ void interleaved_divergent(T* block_sums, const T* values, size_t n) {
    __shared__ T sums[1024];
    const unsigned t = threadIdx.x;
    const size_t i = thread_index();

    sums[t] = i < n ? values[i] : T(0);
    __syncthreads();

    for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
        if (t % (2 * distance) == 0) sums[t] += sums[t + distance];
        __syncthreads();
    }

    if (t == 0) block_sums[blockIdx.x] = sums[0];
}
