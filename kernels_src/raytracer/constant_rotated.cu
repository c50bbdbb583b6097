// Ray tracer, a step down: constant memory, with each thread starting at a different sphere.
//
// The work and the picture are those of rung 2. But constant memory serves one address at a time, so a read for which
// the lanes give different addresses is replayed once for each. It suits only data that a whole warp reads in step.

#include "constant_spheres.cuh"

__global__ void constant_rotated(uchar4* image, int width, int height, int count) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    Ray ray{float(x), float(y)};
    for (int j = 0; j < count; ++j) {
        const int k = (j + threadIdx.x) % count;
        ray.try_sphere(spheres[k], k);
    }
    image[size_t(y) * width + x] = ray.colour(spheres);
}
