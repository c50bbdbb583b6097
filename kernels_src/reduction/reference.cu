// The sum that the rungs are checked against. It shares no code with them, and adds in double precision, which is exact
// for integers.

/// Launch one block.
template <class T>
__global__ void reference_sum(T* total, const T* values, size_t n) {
    __shared__ double sums[1024];
    double sum = 0;
    for (size_t i = threadIdx.x; i < n; i += blockDim.x) sum += values[i];
    sums[threadIdx.x] = sum;
    __syncthreads();

    if (threadIdx.x != 0) return;
    for (unsigned t = 1; t < blockDim.x; ++t) sum += sums[t];
    *total = T(sum);
}
