// Ray tracer, rung 4: try only the spheres that reach the block's tile.
//
// Nearly every test in the earlier rungs is a miss, and neighbouring pixels miss the same spheres. So the block first
// tests each sphere once against its whole tile, a sphere to a thread, and lists the few that touch it. Its pixels then
// try only those. No choice of memory comes near the gain from not doing the work.
//
// Each thread traces several pixels. That makes the tile larger, which spreads the cost of the list over more pixels,
// and each sphere that a thread reads serves all of its rays.

#include "scene.cuh"

constexpr int tile_width = 32;
constexpr int batch_size = 2048;  // Spheres culled at a time; the list has room for all of them.

/// A sphere touches a rectangle if it covers the point of it that is nearest to its centre.
__device__ bool touches(const Sphere& sphere, float left, float top, float right, float bottom) {
    return height_squared(sphere, fminf(fmaxf(sphere.x, left), right), fminf(fmaxf(sphere.y, top), bottom)) > 0;
}

/// The block is 32 x WARPS threads, and each traces RAYS pixels, one below the other.
template <int WARPS, int RAYS>
__global__ void tile_culling(uchar4* image, int width, int height, const Sphere* __restrict__ spheres, int count) {
    constexpr int tile_height = WARPS * RAYS;
    __shared__ int list[batch_size];
    __shared__ int listed;

    const int thread = threadIdx.y * tile_width + threadIdx.x;
    const int left = blockIdx.x * tile_width, top = blockIdx.y * tile_height;
    const int x = left + threadIdx.x, y = top + threadIdx.y * RAYS;

    Ray rays[RAYS];
#pragma unroll
    for (int r = 0; r < RAYS; ++r) rays[r] = {float(x), float(y + r)};

    for (int first = 0; first < count; first += batch_size) {
        if (thread == 0) listed = 0;
        __syncthreads();

        const int end = min(first + batch_size, count);
        for (int k = first + thread; k < end; k += tile_width * WARPS)
            if (touches(spheres[k], left, top, left + tile_width - 1, top + tile_height - 1))
                list[atomicAdd(&listed, 1)] = k;
        __syncthreads();

        for (int entry = 0; entry < listed; ++entry) {
            const int k = list[entry];
            const Sphere sphere = spheres[k];
#pragma unroll
            for (int r = 0; r < RAYS; ++r) rays[r].try_sphere(sphere, k);
        }
        __syncthreads();  // Nobody clears the list while another still reads it.
    }

#pragma unroll
    for (int r = 0; r < RAYS; ++r)
        if (x < width && y + r < height) image[size_t(y + r) * width + x] = rays[r].colour(spheres);
}
