// Occupancy: a copy in which each thread has a single load in flight.
//
// A load takes several hundred nanoseconds, so to keep memory busy, bandwidth x latency bytes must be on their way at
// all times: a megabyte or two on a large GPU. This kernel asks for 4 bytes a thread, so its speed follows the number
// of threads that are resident. Occupancy is that number, as a share of what a multiprocessor can hold.
//
// The config lowers it in two ways that need no change here. Small blocks run into the limit on resident blocks.
// Dynamic shared memory, even if it is never touched, leaves room for fewer of them.

#include "../common/thread_index.cuh"

__global__ void one_load(float* output, const float* input, size_t n) {
    const size_t i = thread_index();
    if (i < n) output[i] = input[i];
}
