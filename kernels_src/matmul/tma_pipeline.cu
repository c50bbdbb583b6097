// Rung 8: nothing is left in the loop but multiply-adds and the loads that feed them. Compute capability 9.0 and later.
//
// - The tensor memory accelerator fetches the tiles, so the threads spend no instructions on addresses, edges or stores
//   to shared memory. It cannot transpose, so a small kernel transposes a first. That is part of the time.
// - The registers that this frees go to a tile of 8 x 16 a thread: 6 loads for 128 multiply-adds.
// - Warps wait for their data, on the barriers of a ring of stages, and not for each other.
// - What then limits the loop is the register file: see add_outer_product_snaking.
#include "edges.cuh"
#include "register_tile.cuh"
#include "ring.cuh"

constexpr int thread_m = TM, thread_n = TN;
constexpr int warps_y = WY, warps_x = WX;
constexpr int threads_y = 4 * warps_y, threads_x = 8 * warps_x, threads = threads_y * threads_x;
constexpr int tile_m = threads_y * thread_m, tile_n = threads_x * thread_n, tile_k = TK;
constexpr int stages = STAGES;
constexpr int unroll = U;

/// These are the boxes of the two tensor maps.
struct alignas(128) Stage {
    float a[tile_k][tile_m];
    float b[tile_k][tile_n];
};

__device__ void add_outer_product_snaking(float (&sums)[thread_m][thread_n], const float (&a)[thread_m],
                                          const float (&b)[thread_n]) {
#if ORDER < 2
#pragma unroll
    for (int i = 0; i < thread_m; ++i) {
#pragma unroll
        for (int along = 0; along < thread_n; ++along) {
            const int j = i % 2 == ORDER ? along : thread_n - 1 - along;
            sums[i][j] += a[i] * b[j];
        }
    }
#else
#pragma unroll
    for (int j = 0; j < thread_n; ++j) {
#pragma unroll
        for (int down = 0; down < thread_m; ++down) {
            const int i = j % 2 == ORDER - 2 ? down : thread_m - 1 - down;
            sums[i][j] += a[i] * b[j];
        }
    }
#endif
}

/// The thread owns runs of 4 rows and of 4 columns, spread evenly over the tile. The first starts at (y, x).
__device__ void multiply(float (&sums)[thread_m][thread_n], const Stage& stage, int y, int x) {
    // Unrolled any further, the loop outgrows the instruction cache.
#pragma unroll unroll
    for (int p = 0; p < tile_k; ++p) {
        float a_values[thread_m], b_values[thread_n];
#pragma unroll
        for (int i = 0; i < thread_m; i += 4) read4(&a_values[i], &stage.a[p][y + i * threads_y]);
#pragma unroll
        for (int j = 0; j < thread_n; j += 4) read4(&b_values[j], &stage.b[p][x + j * threads_x]);
        add_outer_product_snaking(sums, a_values, b_values);
    }
}

__global__ void __launch_bounds__(threads, BLOCKS)
    tma_pipeline(float* c, const __grid_constant__ TensorMap a_transposed, const __grid_constant__ TensorMap b, int m,
                 int n, int k) {
    auto& ring = dynamic_shared<Ring<Stage, stages>>();
    const int first_row = blockIdx.y * tile_m, first_column = blockIdx.x * tile_n;
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int y = 4 * (warp / warps_x * 4 + lane_y(lane)), x = 4 * (warp % warps_x * 8 + lane_x(lane));
    const int steps = ceil_div(k, tile_k);

    // Thread 0 is the producer as well. It stays one step ahead, so with three stages the one that it needs was
    // released a whole step ago, and it does not have to wait.
    const auto fetch = [&](int step) {
        if (threadIdx.x != 0 || step == steps) return;
        const auto [stage, landed] = ring.reserve(step);
        tma_load(&stage.a, a_transposed, step * tile_k, first_row, landed);
        tma_load(&stage.b, b, step * tile_k, first_column, landed);
    };

    if (threadIdx.x == 0) ring.init(threads / 32);
    __syncthreads();
    fetch(0);

    float sums[thread_m][thread_n] = {};
    for (int step = 0; step < steps; ++step) {
        fetch(step + 1);
        multiply(sums, ring.acquire(step), y, x);
        ring.release(step);
    }

    // One float at a time, on purpose. A wider store needs its values in consecutive registers, which would take away
    // the compiler's freedom to choose a bank for each sum.
#pragma unroll
    for (int i = 0; i < thread_m; ++i) {
        const int row = first_row + y + i / 4 * 4 * threads_y + i % 4;
#pragma unroll
        for (int j = 0; j < thread_n; ++j) {
#if WIDE
            if (j % 4 == 0)
                store_if_inside(
                    (float4*)c, m, n / 4, row, (first_column + x + j * threads_x) / 4,
                    float4{sums[i][j] + 0.0f, sums[i][j + 1] + 0.0f, sums[i][j + 2] + 0.0f, sums[i][j + 3] + 0.0f});
#else
            store_if_inside(c, m, n, row, first_column + x + j / 4 * 4 * threads_x + j % 4, sums[i][j]);
#endif
        }
    }
}
