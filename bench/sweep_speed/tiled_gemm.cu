// The fixed workload of the sweep benchmark: C = A * B for row-major n x n matrices,
// n a multiple of every tile size. A block computes a BM x BN tile, a thread TM x TN of it.
constexpr int kThreads = (BM / TM) * (BN / TN);

extern "C" __global__ void __launch_bounds__(kThreads)
    tiled_gemm(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b, int n) {
    __shared__ float a_tile[BK][BM + 4];
    __shared__ float b_tile[BK][BN];
    const int col = threadIdx.x % (BN / TN);
    const int row = threadIdx.x / (BN / TN);
    a += blockIdx.y * BM * n;
    b += blockIdx.x * BN;
    c += blockIdx.y * BM * n + blockIdx.x * BN;

    float sum[TM][TN] = {};
    for (int k0 = 0; k0 < n; k0 += BK) {
        for (int i = threadIdx.x; i < BM * BK; i += kThreads) a_tile[i % BK][i / BK] = a[i / BK * n + k0 + i % BK];
        for (int i = threadIdx.x; i < BK * BN; i += kThreads) b_tile[i / BN][i % BN] = b[(k0 + i / BN) * n + i % BN];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < BK; ++k)
#pragma unroll
            for (int i = 0; i < TM; ++i)
#pragma unroll
                for (int j = 0; j < TN; ++j) sum[i][j] += a_tile[k][row * TM + i] * b_tile[k][col * TN + j];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < TM; ++i)
#pragma unroll
        for (int j = 0; j < TN; ++j) c[(row * TM + i) * n + col * TN + j] = sum[i][j];
}
