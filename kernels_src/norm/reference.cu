// The norm that the rungs are checked against. It shares no code with them, and works in double precision.

/// Launch one block.
__global__ void reference_norm(float* norm, const float* x, size_t n) {
    __shared__ double sums[1024];
    double sum = 0;
    for (size_t i = threadIdx.x; i < n; i += blockDim.x) sum += double(x[i]) * x[i];
    sums[threadIdx.x] = sum;
    __syncthreads();

    if (threadIdx.x != 0) return;
    for (unsigned t = 1; t < blockDim.x; ++t) sum += sums[t];
    *norm = sqrt(sum);
}
