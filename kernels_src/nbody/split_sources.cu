// N-body, rung 4: split the sources among blocks too.
//
// Rung 3 has a few long blocks, and the kernel lasts as long as the multiprocessor that was dealt the most. Here the
// grid's second dimension divides the sources, so there are many short blocks, and all the multiprocessors are busy to
// the end. The blocks add their shares into the result atomically. It has to be zeroed first, and that is counted in
// the time.

#include "gravity.cuh"

template <int BLOCK, int BODIES>
__global__ void __launch_bounds__(BLOCK)
    split_sources(float3* accelerations, const float4* bodies, int n, float softening) {
    __shared__ float4 tile[BLOCK];
    const int first_own = blockIdx.x * BLOCK * BODIES + threadIdx.x;

    float4 own[BODIES];
    float3 sums[BODIES] = {};
#pragma unroll
    for (int k = 0; k < BODIES; ++k) own[k] = body_or_nothing(bodies, first_own + k * BLOCK, n);

    for (int first = blockIdx.y * BLOCK; first < n; first += gridDim.y * BLOCK) {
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
        if (first_own + k * BLOCK < n) add_atomically(accelerations[first_own + k * BLOCK], sums[k]);
}
