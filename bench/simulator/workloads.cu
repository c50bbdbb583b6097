// What the simulator's benchmark runs. Each kernel takes n x n matrices.
#define WORKLOAD(name) extern "C" __global__ void name(float* c, const float* a, const float* b, int n)

// The textbook kernel: two shared loads for each multiply-add.
WORKLOAD(tiled_matmul) {
    __shared__ float a_tile[32][32], b_tile[32][32];
    const int row = blockIdx.y * 32 + threadIdx.y, column = blockIdx.x * 32 + threadIdx.x;
    float sum = 0;
    for (int first = 0; first < n; first += 32) {
        a_tile[threadIdx.y][threadIdx.x] = a[row * n + first + threadIdx.x];
        b_tile[threadIdx.y][threadIdx.x] = b[(first + threadIdx.y) * n + column];
        __syncthreads();
        for (int k = 0; k < 32; ++k) sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

// 16 x 16 threads compute a 64 x 64 tile, 4 x 4 elements each.
WORKLOAD(register_tiled_matmul) {
    __shared__ float a_tile[16][64 + 4], b_tile[16][64];
    const int thread = threadIdx.y * 16 + threadIdx.x;
    a += blockIdx.y * 64 * n;
    b += blockIdx.x * 64;
    c += (blockIdx.y * 64 + threadIdx.y * 4) * n + blockIdx.x * 64 + threadIdx.x * 4;
    float sums[4][4] = {};
    for (int first = 0; first < n; first += 16) {
        for (int i = thread; i < 64 * 16; i += 256) {
            a_tile[i % 16][i / 16] = a[i / 16 * n + first + i % 16];
            b_tile[i / 64][i % 64] = b[(first + i / 64) * n + i % 64];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; ++k) {
            for (int i = 0; i < 16; ++i)
                sums[i / 4][i % 4] += a_tile[k][threadIdx.y * 4 + i / 4] * b_tile[k][threadIdx.x * 4 + i % 4];
        }
        __syncthreads();
    }
    for (int i = 0; i < 16; ++i) c[i / 4 * n + i % 4] = sums[i / 4][i % 4];
}

WORKLOAD(plain_matmul) {
    const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

// Short threads, many barriers, and divergent warps.
WORKLOAD(tree_sum) {
    __shared__ float partial[256];
    const int thread = threadIdx.y * 16 + threadIdx.x, block = blockIdx.y * gridDim.x + blockIdx.x;
    partial[thread] = a[block * 256 + thread];
    for (int step = 1; step < 256; step *= 2) {
        __syncthreads();
        if (thread % (2 * step) == 0) partial[thread] += partial[thread + step];
    }
    if (thread == 0) c[block] = partial[0];
}

// libdevice in f64, as when a buffer is filled.
WORKLOAD(double_maths) {
    const int i = (blockIdx.y * 16 + threadIdx.y) * n + blockIdx.x * 16 + threadIdx.x;
    c[i] = sqrt(-2 * log(a[i] / 100.0)) * cos(i % 1000 * 0.01) + exp(double(b[i]));
}
