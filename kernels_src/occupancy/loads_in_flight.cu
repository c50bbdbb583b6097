// Occupancy: more loads from each thread instead of more threads.
//
// A warp does not stall at a load, only at the first use of its result. A thread that issues eight loads before it uses
// one hides as much latency as eight threads. The config holds the occupancy low with shared memory, and the bandwidth
// comes back all the same. What counts is bytes in flight, and occupancy is only one way to get them.

#include "copy_batch.cuh"

template <int LOADS>
__global__ void loads_in_flight(float* output, const float* input, size_t n) {
    copy_batch<LOADS>(output, input, n);
}
