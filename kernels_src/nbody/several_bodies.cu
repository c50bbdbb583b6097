// N-body, rung 3: each thread looks after several bodies.
//
// A source that has been read into registers now serves BODIES pairs, so the load all but vanishes from the cost of a
// pair. The pairs are independent of each other, which gives a warp something to issue while a square root is under
// way.
//
// The catch is that there are BODIES times fewer threads. Unless n is very large, they no longer fill the GPU evenly.

#include "gravity.cuh"

template <int BLOCK, int BODIES>
__global__ void several_bodies(float3* accelerations, const float4* bodies, int n, float softening) {
    __shared__ float4 tile[BLOCK];
    const int first_own = blockIdx.x * BLOCK * BODIES + threadIdx.x;

    float4 own[BODIES];
    float3 sums[BODIES] = {};
#pragma unroll
    for (int k = 0; k < BODIES; ++k) own[k] = body_or_nothing(bodies, first_own + k * BLOCK, n);

    for (int first = 0; first < n; first += BLOCK) {
        tile[threadIdx.x] = body_or_nothing(bodies, first + threadIdx.x, n);
        __syncthreads();

#pragma unroll 8
        for (int j = 0; j < BLOCK; ++j) {
            const float4 source = tile[j];
#pragma unroll
            for (int k = 0; k < BODIES; ++k) add_pull(sums[k], own[k], source, softening);
        }
        __syncthreads();
    }

#pragma unroll
    for (int k = 0; k < BODIES; ++k)
        if (first_own + k * BLOCK < n) accelerations[first_own + k * BLOCK] = sums[k];
}
