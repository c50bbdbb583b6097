// Rung 1: the definition. c[m, n] = a[m, k] b[k, n], all row-major, with one thread for each element of c.
//
// It makes the natural mistake: x is the row. The lanes of a warp differ in x, so their elements of a lie a whole row
// apart. Memory is read in sectors of 32 bytes, and each of these loads fetches 32 sectors to use 4 bytes of each.

__global__ void naive(float* c, const float* a, const float* b, int m, int n, int k) {
    const size_t row = blockIdx.x * blockDim.x + threadIdx.x;
    const size_t column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || column >= n) return;

    float sum = 0;
    for (size_t p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + column];
    c[row * n + column] = sum;
}
