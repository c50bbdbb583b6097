// Rung 3: a block walks along k one tile at a time, and copies the tiles of a and b into shared memory first.
//
// Each value that it fetches is used by 32 threads, so loads from global memory fall 32 times. The gain in time is far
// smaller: the cache was already catching most of them, and a multiply-add still needs two values from memory.
#include "edges.cuh"

constexpr int tile = 32, threads = tile * tile;

__global__ void __launch_bounds__(threads) shared_tiles(float* c, const float* a, const float* b, int m, int n, int k) {
    __shared__ float a_tile[tile][tile], b_tile[tile][tile];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;

    // A thread outside c may not return early: it has its share of the tiles to load, and barriers to reach.
    float sum = 0;
    for (int first_k = 0; first_k < k; first_k += tile) {
        a_tile[y][x] = load_or_zero(a, m, k, row, first_k + x);
        b_tile[y][x] = load_or_zero(b, k, n, first_k + y, column);
        __syncthreads();  // The tiles are complete.

#pragma unroll
        for (int p = 0; p < tile; ++p) sum += a_tile[y][p] * b_tile[p][x];
        __syncthreads();  // Everyone has read them, so they may be overwritten.
    }
    store_if_inside(c, m, n, row, column, sum);
}
