// Divergence, the control: the same switch, with each warp of one mind.
//
// The ids are dealt out so that all the lanes of a warp have the same remainder. The switch and the counts are those of
// switch_by_lane, but each warp takes just one case. Warps are scheduled independently, so it costs nothing that they
// disagree with each other. This is the general cure: arrange the data so that a branch follows warp boundaries.

#include "../common/thread_index.cuh"
#include "cases.cuh"

/// The grid must cover n rounded up to a multiple of 1024.
template <int CASES>
__global__ void switch_by_warp(unsigned* counts, size_t n) {
    // Within each group of 32 warps, warp and lane trade places.
    const size_t thread = thread_index();
    const size_t group = thread / 1024, warp = thread / 32 % 32, lane = thread % 32;
    const size_t id = group * 1024 + lane * 32 + warp;
    if (id < n) count_by_switch<CASES>(counts, id % 32);
}
