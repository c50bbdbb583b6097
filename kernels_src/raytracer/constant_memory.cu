// Ray tracer, rung 2: the spheres in constant memory.
//
// Constant memory has a cache of its own that hands one word to a whole warp, which is just this kernel's pattern. That
// made it the textbook cure while global memory was uncached. Today L1 broadcasts as well, and the first level of the
// constant cache holds only about 2 KiB, some 70 spheres. Whether the lesson survives is for the run to say.

#include "constant_spheres.cuh"

__global__ void constant_memory(uchar4* image, int width, int height, int count) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    Ray ray{float(x), float(y)};
    for (int k = 0; k < count; ++k) ray.try_sphere(spheres[k], k);
    image[size_t(y) * width + x] = ray.colour(spheres);
}
