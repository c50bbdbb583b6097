// Ray tracer, rung 1: every pixel tries every sphere, read from global memory.
//
// All the lanes of a warp read the same sphere at the same time. That is one request, answered from the L1 cache for
// all but the first warp to ask. On the first CUDA GPUs, which had no such cache, each of these reads went to the
// memory chips.

#include "scene.cuh"

__global__ void global_memory(uchar4* image, int width, int height, const Sphere* spheres, int count) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    Ray ray{float(x), float(y)};
    for (int k = 0; k < count; ++k) ray.try_sphere(spheres[k], k);
    image[size_t(y) * width + x] = ray.colour(spheres);
}
