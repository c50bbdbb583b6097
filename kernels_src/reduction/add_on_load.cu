// Sum, rung 4: make the first addition while loading.
//
// Each thread loads two elements and stores their sum. The tree is as deep as before but covers twice the data, so
// there are half as many blocks, and half as many barriers and tree instructions for each element. Each thread also has
// two loads in flight, and the wait for memory is paid once for both.

#include "load_pair.cuh"

/// The block size must be a power of two.
template <class T>
__global__ void add_on_load(T* block_sums, const T* values, size_t n) {
    __shared__ T sums[1024];
    const unsigned t = threadIdx.x;

    sums[t] = load_pair(values, n, blockDim.x);
    __syncthreads();

    for (unsigned distance = blockDim.x / 2; distance > 0; distance /= 2) {
        if (t < distance) sums[t] += sums[t + distance];
        __syncthreads();
    }

    if (t == 0) block_sums[blockIdx.x] = sums[0];
}
