// Sum, rung 3: fold the upper half onto the lower half.
//
// Addition does not care which elements are paired, so pair those that are far apart first. Consecutive threads work on
// consecutive words: the warps stay whole, as in rung 2, and every lane of a warp has a bank to itself.
//
//   distance 4:  [0 1 2 3] += [4 5 6 7]
//   distance 2:  [0 1] += [2 3]
//
// What is left to mend: half of the threads load one element and never add anything.

#include "../common/thread_index.cuh"

/// The block size must be a power of two.
template <class T>
__global__ void sequential(T* block_sums, const T* values, size_t n) {
    __shared__ T sums[1024];
    const unsigned t = threadIdx.x;
    const size_t i = thread_index();

    sums[t] = i < n ? values[i] : T(0);
    __syncthreads();

    for (unsigned distance = blockDim.x / 2; distance > 0; distance /= 2) {
        if (t < distance) sums[t] += sums[t + distance];
        __syncthreads();
    }

    if (t == 0) block_sums[blockIdx.x] = sums[0];
}
