// Vector add, rung 4: a grid sized for the GPU, not for the data.
//
// Each thread steps through the array by the size of the whole grid, so neighbouring lanes still touch neighbouring
// words. The kernel is right for any grid and any n, and whatever a thread sets up, it sets up once. For work as plain
// as this, expect the speed of rung 3 and no more.

#include "../common/thread_index.cuh"

__global__ void grid_stride(float* c, const float* a, const float* b, size_t n) {
    for (size_t i = thread_index(); i < n; i += thread_count()) c[i] = a[i] + b[i];
}
