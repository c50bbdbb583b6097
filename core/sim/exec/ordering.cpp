#include "sim/exec/ordering.hpp"

namespace kernelab::sim {
namespace {

void learn(Lanes<uint32_t>& known, Lanes<uint32_t> news) {
    for (int k = 0; k < warp_size; ++k) known[k] = std::max(known[k], news[k]);
}

}  // namespace

void Ordering::join_lanes(int warp, Mask lanes) {
    ++now_;
    if (lanes == all_lanes) {
        of_warps_[warp][warp] = now_;
        return;
    }
    std::vector<Lanes<uint32_t>>& known = of_lanes_[warp];
    known.resize(warp_size);
    Lanes<uint32_t> pooled = {};
    for (const int lane : each_lane(lanes)) learn(pooled, known[lane]);
    for (const int lane : each_lane(lanes)) pooled[lane] = now_;
    for (const int lane : each_lane(lanes)) known[lane] = pooled;
}

void Ordering::release(int warp, Knowledge& into) {
    learn(into, of_warps_[warp]);
    into[warp] = ++now_;
}

void Ordering::acquire(int warp, const Knowledge& from) { learn(of_warps_[warp], from); }

}  // namespace kernelab::sim
