// Occupancy: buying it with a cap on registers.
//
// A multiprocessor's 65,536 registers are divided among its threads, so 2,048 threads can have 32 each. This kernel
// holds 64 values at once. A cap does raise its occupancy, but the values that no longer fit are spilled to local
// memory, which adds a store and a load for each. Occupancy is a means and not the goal.

#include "copy_batch.cuh"

template <int REGISTERS>
__global__ void __maxnreg__(REGISTERS) register_cap(float* output, const float* input, size_t n) {
    copy_batch<64>(output, input, n);
}
