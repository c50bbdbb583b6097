// Transfers: make the inputs where they are needed.
//
// The fastest copy is the one that is not made. Inputs that follow from a formula or a random seed can be produced on
// the device, at the speed of its memory. Here that removes two of the three transfers.

#include "../common/thread_index.cuh"

/// The same values as the `init` of a and b in transfer.toml.
__global__ void generate(int* a, int* b, size_t n) {
    const size_t i = thread_index();
    if (i >= n) return;
    a[i] = i % 1009;
    b[i] = i / 7;
}
