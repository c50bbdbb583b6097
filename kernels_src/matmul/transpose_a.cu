// The first step of rung 8: a[m, k] becomes a_transposed[k, pitch], through a padded tile in shared memory.
//
// The TMA needs rows that are aligned to 16 bytes, so `pitch` is m rounded up. Zeros fill the rest.
#include "edges.cuh"

constexpr int tile = 64, threads = 256, rows_at_once = threads / tile;

__global__ void __launch_bounds__(threads) transpose_a(float* a_transposed, const float* a, int m, int k, int pitch) {
    __shared__ float values[tile][tile + 1];
    const int first_row = blockIdx.x * tile, first_k = blockIdx.y * tile;
    const int x = threadIdx.x % tile;

#pragma unroll
    for (int first = 0; first < tile; first += rows_at_once) {
        const int y = first + threadIdx.x / tile;
        values[y][x] = load_or_zero(a, m, k, first_row + y, first_k + x);
    }
    __syncthreads();

#pragma unroll
    for (int first = 0; first < tile; first += rows_at_once) {
        const int y = first + threadIdx.x / tile;
        store_if_inside(a_transposed, k, pitch, first_k + y, first_row + x, values[x][y]);
    }
}
