// Which earlier accesses to shared memory a thread is ordered after.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/exec/lanes.hpp"

namespace kernelab::sim {

/// A block's clock ticks at each synchronisation. An access is ordered before a thread's next one if its time is
/// earlier than what that thread knows of the thread that made it. Knowledge is kept by warp, and within a warp by
/// lane. Where that is too coarse it errs towards "ordered", so that a race can be missed but not made up.
/// The clock runs on from one block to the next, and so nothing needs clearing between them.
class Ordering {
  public:
    /// What is known of each warp.
    using Knowledge = Lanes<uint32_t>;

    explicit Ordering(int warps) : of_warps_(warps), of_lanes_(warps) {}

    uint32_t now() const { return now_; }
    /// Made since the whole block last met.
    bool is_recent(uint32_t time) const { return time >= epoch_; }

    bool is_ordered(uint32_t time, int earlier_thread, int thread) const {
        if (!is_recent(time) || earlier_thread == thread) return true;
        const int warp = thread / warp_size, other = earlier_thread / warp_size;
        if (time < of_warps_[warp][other]) return true;
        return warp == other && !of_lanes_[warp].empty() &&
               time < of_lanes_[warp][thread % warp_size][earlier_thread % warp_size];
    }

    void restart() { *this = Ordering(static_cast<int>(of_warps_.size())); }
    void join_block() { epoch_ = ++now_; }
    /// __syncwarp, and also shuffles and votes, which hold lanes together just as well.
    void join_lanes(int warp, Mask lanes);

    /// The two halves of a barrier among some warps, or of passing a flag.
    void release(int warp, Knowledge& into);
    void acquire(int warp, const Knowledge& from);

    /// Which flag a thread has seen is not tracked: any atomic or volatile read acquires all that has been fenced.
    void fence(int warp) { release(warp, fenced_); }
    void read_flag(int warp) {
        acquire(warp, fenced_);
        flag_times_[warp] = now_;
    }
    bool has_read_flag(int warp) const { return is_recent(flag_times_[warp]); }

  private:
    uint32_t now_ = 1, epoch_ = 1;
    std::vector<Knowledge> of_warps_;
    std::vector<std::vector<Lanes<uint32_t>>> of_lanes_;
    Knowledge fenced_ = {}, flag_times_ = {};
};

}  // namespace kernelab::sim
