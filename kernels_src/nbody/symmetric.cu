// N-body, rung 6: Newton's third law.
//
// Two bodies pull on each other along the same line and over the same distance, so one distance and one square root
// serve both: 17 instructions for two pulls, where rung 4 spends 26. The difficulty is that a source now has a sum to
// update as well, and 32 lanes must not update the same one.
//
// So each lane holds a different visitor, along with the visitor's sum. It meets the lane's own bodies, and then all
// the visitors move one lane along. After 32 moves each has met every body of the warp and is back where it started.

#include "gravity.cuh"

__device__ void add_scaled(float3& sum, float3 direction, float strength) {
    sum.x = fmaf(direction.x, strength, sum.x);
    sum.y = fmaf(direction.y, strength, sum.y);
    sum.z = fmaf(direction.z, strength, sum.z);
}

__device__ void add_both_pulls(float3& sum_a, float3& sum_b, float4 a, float4 b, float softening) {
    const float3 d = {b.x - a.x, b.y - a.y, b.z - a.z};
    const float inverse = rsqrtf(fmaf(d.z, d.z, fmaf(d.y, d.y, fmaf(d.x, d.x, softening))));
    const float cubed = inverse * inverse * inverse;
    add_scaled(sum_a, d, b.w * cubed);
    add_scaled(sum_b, d, -a.w * cubed);
}

__device__ float from_next_lane(float value) { return __shfl_sync(0xffffffff, value, (threadIdx.x + 1) % 32); }

/// A block is one warp. Block (x, y) pairs tile x with tile y, each of 32 * BODIES bodies.
template <int BODIES>
__global__ void __launch_bounds__(32, 16)
    symmetric(float3* accelerations, const float4* bodies, int n, float softening) {
    if (blockIdx.x > blockIdx.y) return;  // Block (y, x) does these pairs.
    const int first_own = blockIdx.x * 32 * BODIES + threadIdx.x;
    const int first_visitor = blockIdx.y * 32 * BODIES + threadIdx.x;

    float4 own[BODIES];
    float3 sums[BODIES] = {};
#pragma unroll
    for (int k = 0; k < BODIES; ++k) own[k] = body_or_nothing(bodies, first_own + 32 * k, n);

#pragma unroll 1
    for (int j = first_visitor; j < first_visitor + 32 * BODIES; j += 32) {
        float4 visitor = body_or_nothing(bodies, j, n);
        float3 sum = {0, 0, 0};
#pragma unroll 4
        for (int move = 0; move < 32; ++move) {
#pragma unroll
            for (int k = 0; k < BODIES; ++k) add_both_pulls(sums[k], sum, own[k], visitor, softening);
            visitor = {from_next_lane(visitor.x), from_next_lane(visitor.y), from_next_lane(visitor.z),
                       from_next_lane(visitor.w)};
            sum = {from_next_lane(sum.x), from_next_lane(sum.y), from_next_lane(sum.z)};
        }
        // A tile that visits itself meets each pair from both sides, so its own sums are complete already.
        if (blockIdx.x != blockIdx.y && j < n) add_atomically(accelerations[j], sum);
    }

#pragma unroll
    for (int k = 0; k < BODIES; ++k)
        if (first_own + 32 * k < n) add_atomically(accelerations[first_own + 32 * k], sums[k]);
}
