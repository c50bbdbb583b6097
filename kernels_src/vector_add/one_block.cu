// Vector add, rung 2: one block of many threads.
//
// Now the warps are full, and their lanes read neighbouring words. But a block runs on a single multiprocessor, so all
// the others, over a hundred on a large GPU, have nothing to do. A block holds at most 1024 threads, hence the loop.

__global__ void one_block(float* c, const float* a, const float* b, size_t n) {
    for (size_t i = threadIdx.x; i < n; i += blockDim.x) c[i] = a[i] + b[i];
}
