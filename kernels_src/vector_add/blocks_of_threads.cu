// Vector add, rung 3: many blocks of many threads, with a thread for each element.
//
// Threads fill the warps and blocks fill the multiprocessors; it takes both. The grid is rounded up to whole blocks, so
// the last few threads must find that they have no element.

__global__ void blocks_of_threads(float* c, const float* a, const float* b, size_t n) {
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}
