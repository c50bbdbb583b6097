// N-body, rung 2: the sources pass through shared memory, a tile at a time.
//
// Each thread fetches one source, and the whole block then uses all of them. Global loads fall by a factor of the block
// size. The inner loop has a fixed length and reads at constant offsets, so it unrolls into the physics and one load a
// pair.

#include "gravity.cuh"

template <int BLOCK>
__global__ void shared_tiles(float3* accelerations, const float4* bodies, int n, float softening) {
    __shared__ float4 tile[BLOCK];
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    const float4 body = body_or_nothing(bodies, i, n);

    float3 sum = {0, 0, 0};
    for (int first = 0; first < n; first += BLOCK) {
        tile[threadIdx.x] = body_or_nothing(bodies, first + threadIdx.x, n);
        __syncthreads();

#pragma unroll 16
        for (int j = 0; j < BLOCK; ++j) add_pull(sum, body, tile[j], softening);
        __syncthreads();  // Nobody refills the tile while another still reads it.
    }
    if (i < n) accelerations[i] = sum;
}
