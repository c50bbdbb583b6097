// Ray tracer, rung 3: the spheres staged in shared memory.
//
// The block's threads each fetch one sphere, and then all of them try the whole batch. Shared memory broadcasts a word
// as constant memory does, it never misses, and batches put no limit on the number of spheres.
//
// Like the rungs before it, this only moves the spheres about. Every pixel still tries every one.

#include "scene.cuh"

constexpr int batch_size = 256;  // The number of threads in the block.

__global__ void shared_memory(uchar4* image, int width, int height, const Sphere* spheres, int count) {
    __shared__ Sphere batch[batch_size];
    const int thread = threadIdx.y * blockDim.x + threadIdx.x;
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;

    // A thread outside the image may not leave yet: it has spheres to fetch for the others.
    Ray ray{float(x), float(y)};
    for (int first = 0; first < count; first += batch_size) {
        const int size = min(batch_size, count - first);
        if (thread < size) batch[thread] = spheres[first + thread];
        __syncthreads();

        for (int k = 0; k < size; ++k) ray.try_sphere(batch[k], first + k);
        __syncthreads();  // Nobody refills the batch while another still reads it.
    }
    if (x < width && y < height) image[size_t(y) * width + x] = ray.colour(spheres);
}
