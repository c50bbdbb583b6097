// The kernel of the manual's running example, whose config opens docs/config.md.

__global__ void saxpy(float* y, const float* x, float a, int n) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
