// Divergence, in full: a switch on the lane.
//
// Each explicit case takes one lane out of the warp and down a path of its own, and the paths run one after another.
// With 32 cases a warp issues 32 additions of one lane each, where the direct kernel issues one addition of 32 lanes.

#include "../common/thread_index.cuh"
#include "cases.cuh"

template <int CASES>
__global__ void switch_by_lane(unsigned* counts, size_t n) {
    const size_t id = thread_index();
    if (id < n) count_by_switch<CASES>(counts, id % 32);
}
