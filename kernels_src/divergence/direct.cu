// Divergence, the yardstick: no branch at all.
//
// Every kernel of this family counts how many of n threads have each remainder modulo 32. Here the remainder is simply
// an index. The 32 lanes of a warp run one instruction together, each with an address of its own: lanes that differ in
// their data cost nothing. Lanes that differ in their instructions do.

#include "../common/thread_index.cuh"

__global__ void direct(unsigned* counts, size_t n) {
    const size_t id = thread_index();
    if (id < n) atomicAdd(&counts[id % 32], 1);
}
