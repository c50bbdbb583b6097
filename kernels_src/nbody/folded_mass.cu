// N-body, rung 5: 12 instructions a pair instead of 13.
//
// With every issue slot in use, only algebra is left. Scale the vector d from body to source by s = mass^(-1/2), and
// the softening by s^2. Then
//
//   s d / (|s d|^2 + s^2 softening)^(3/2)  =  mass * d / (|d|^2 + softening)^(3/2)
//
// and the multiplication by the mass is gone. The scaling itself is free: the subtraction source - body becomes the
// multiply-add (s source) - s * body, and the rest is done once for each source, as the tile is filled.
//
// It has a price. No mass may be negative, and rounding s * source moves a source by up to one unit in its last place.

#include "gravity.cuh"

struct ScaledSource {
    float4 scaled;  // s times the position, and s.
    float softening;
};

__device__ ScaledSource scale_source(float4 source, float softening) {
    if (source.w == 0) return {make_float4(0, 0, 0, 0), 1};  // Makes d zero, where s would be infinite.
    const float s = rsqrtf(source.w);
    return {make_float4(s * source.x, s * source.y, s * source.z, s), s * s * softening};
}

__device__ void add_scaled_pull(float3& sum, float4 body, const ScaledSource& source) {
    const float4 scaled = source.scaled;
    const float dx = fmaf(-scaled.w, body.x, scaled.x);
    const float dy = fmaf(-scaled.w, body.y, scaled.y);
    const float dz = fmaf(-scaled.w, body.z, scaled.z);
    const float inverse = rsqrtf(fmaf(dz, dz, fmaf(dy, dy, fmaf(dx, dx, source.softening))));
    const float strength = inverse * inverse * inverse;
    sum.x = fmaf(dx, strength, sum.x);
    sum.y = fmaf(dy, strength, sum.y);
    sum.z = fmaf(dz, strength, sum.z);
}

/// Asking for only one block on an SM lets the compiler spend registers on keeping many pairs under way at once.
template <int BLOCK, int BODIES>
__global__ void __launch_bounds__(BLOCK, 1)
    folded_mass(float3* accelerations, const float4* bodies, int n, float softening) {
    // Two arrays, so that the softenings of four sources come in one load.
    __shared__ float4 positions[BLOCK];
    __shared__ alignas(16) float softenings[BLOCK];
    const int first_own = blockIdx.x * BLOCK * BODIES + threadIdx.x;

    float4 own[BODIES];
    float3 sums[BODIES] = {};
#pragma unroll
    for (int k = 0; k < BODIES; ++k) own[k] = body_or_nothing(bodies, first_own + k * BLOCK, n);

    for (int first = blockIdx.y * BLOCK; first < n; first += gridDim.y * BLOCK) {
        const ScaledSource fetched = scale_source(body_or_nothing(bodies, first + threadIdx.x, n), softening);
        positions[threadIdx.x] = fetched.scaled;
        softenings[threadIdx.x] = fetched.softening;
        __syncthreads();

#pragma unroll 4
        for (int j = 0; j < BLOCK; ++j) {
            const ScaledSource source = {positions[j], softenings[j]};
#pragma unroll
            for (int k = 0; k < BODIES; ++k) add_scaled_pull(sums[k], own[k], source);
        }
        __syncthreads();
    }

#pragma unroll
    for (int k = 0; k < BODIES; ++k) {
        // That rounding also leaves a body a slight pull on itself. One block takes it out again.
        float3 self = {0, 0, 0};
        if (blockIdx.y == 0) add_scaled_pull(self, own[k], scale_source(own[k], softening));
        const float3 share = {sums[k].x - self.x, sums[k].y - self.y, sums[k].z - self.z};
        if (first_own + k * BLOCK < n) add_atomically(accelerations[first_own + k * BLOCK], share);
    }
}
