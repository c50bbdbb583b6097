// N-body, rung 1: each thread sums the pull of all the bodies on its own, reading them from global memory.
//
// That is n^2 pairs from only 16n bytes, so unlike most of the catalogue this is bound by instruction issue, not by
// memory. The lanes of a warp read the same source at once, which the L1 cache serves as one request. Every instruction
// beyond the 13 of the physics is a loss: here a load for each pair, with its address arithmetic and its occasional
// miss.

#include "gravity.cuh"

__global__ void all_pairs(float3* accelerations, const float4* bodies, int n, float softening) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;

    const float4 body = bodies[i];
    float3 sum = {0, 0, 0};
    for (int j = 0; j < n; ++j) add_pull(sum, body, bodies[j], softening);
    accelerations[i] = sum;
}
