// Divergence, the smallest dose: one lane of each warp takes an `if`.
//
// A warp issues one instruction at a time. When its lanes disagree it runs both sides in turn, with the lanes of the
// other side switched off. The side that one lane takes costs as much as the side that 31 take.

#include "../common/thread_index.cuh"
#include "cases.cuh"

__global__ void one_lane(unsigned* counts, size_t n) {
    const size_t id = thread_index();
    if (id >= n) return;

    if (id % 32 == 0)
        count<0>(counts);
    else
        atomicAdd(&counts[id % 32], 1);
}
