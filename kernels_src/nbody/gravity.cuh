// What the rungs share. A body is a float4: its position in x, y and z, and its mass in w.
#pragma once

/// Adds the pull of `source` on `body` to `sum`: mass * d / (|d|^2 + softening)^(3/2). The softening keeps close
/// encounters finite, and makes a body's pull on itself zero with no test for it.
///
/// By convention this counts as 20 FLOP. It is 13 instructions: 3 subtractions, 6 multiply-adds, 3 multiplications and
/// a reciprocal square root. That takes --ftz=true; without it, rsqrtf comes with extra code for subnormal numbers.
__device__ inline void add_pull(float3& sum, float4 body, float4 source, float softening) {
    const float dx = source.x - body.x, dy = source.y - body.y, dz = source.z - body.z;
    const float inverse = rsqrtf(fmaf(dz, dz, fmaf(dy, dy, fmaf(dx, dx, softening))));
    const float strength = (source.w * inverse) * (inverse * inverse);
    sum.x = fmaf(dx, strength, sum.x);
    sum.y = fmaf(dy, strength, sum.y);
    sum.z = fmaf(dz, strength, sum.z);
}

/// Body i, or past the end a body without mass, which pulls on nothing.
__device__ inline float4 body_or_nothing(const float4* bodies, int i, int n) {
    return i < n ? bodies[i] : make_float4(0, 0, 0, 0);
}

__device__ inline void add_atomically(float3& total, float3 share) {
    atomicAdd(&total.x, share.x);
    atomicAdd(&total.y, share.y);
    atomicAdd(&total.z, share.z);
}
