// Rung 2: x is the column. Nothing else has changed.
//
// The lanes of a warp now share one element of a and read 32 neighbours in b: 5 sectors for each step along k, where
// there were 33. What limits it now is that every multiply-add still needs two loads from global memory.

__global__ void coalesced(float* c, const float* a, const float* b, int m, int n, int k) {
    const size_t row = blockIdx.y * blockDim.y + threadIdx.y;
    const size_t column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || column >= n) return;

    float sum = 0;
    for (size_t p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + column];
    c[row * n + column] = sum;
}
