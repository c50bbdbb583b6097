// From a memory instruction's addresses to checked places in the host's memory.
#pragma once

#include <algorithm>
#include <cstddef>

#include "sim/exec/lanes.hpp"

namespace kernelab::sim {

enum class Use : uint8_t { read, write, update };

/// What some lanes access within one allocation, or in shared or local memory.
struct Access {
    enum Shape : uint8_t { uniform, consecutive, scattered };

    Space space;  ///< Never generic.
    Mask lanes;
    uint32_t bytes;  ///< For each lane.
    std::byte* base;
    uint32_t low, high;  ///< The least and greatest offset.
    Shape shape;
    /// From `base`. The other lanes repeat the first lane's offset, so that loops need not leave them out.
    alignas(32) Lanes<uint32_t> offsets;

    std::byte* at(int lane) const { return base + offsets[lane]; }

    /// Completes `offsets` and sets `low`, `high` and `shape`. Returns whether all are aligned.
    bool survey() {
        const uint32_t first = offsets[first_lane(lanes)], step = bytes;
        if (lanes != all_lanes) assign_lanes(offsets.data(), ~lanes, [&](int) { return first; });
        uint32_t differing = 0, off_line = 0;
        for (int lane = 0; lane < warp_size; ++lane) {
            differing |= offsets[lane] ^ first;
            off_line |= offsets[lane] ^ (first + lane * step);
        }
        shape = differing == 0 ? uniform : off_line == 0 && first < offsets.back() ? consecutive : scattered;
        uint32_t least = first, greatest = offsets.back();
        for (int lane = 0; shape == scattered && lane < warp_size; ++lane) {
            least = std::min(least, offsets[lane]);
            greatest = std::max(greatest, offsets[lane]);
        }
        low = least;
        high = greatest;
        return ((first | differing) & (step - 1)) == 0;
    }

    bool is_within(uint32_t begin, uint32_t size) const {
        return low >= begin && uint64_t{high} + bytes - begin <= size;
    }
};

/// What each lane stores.
using Payload = Lanes<std::array<std::byte, 16>>;

/// memcpy for what one lane accesses, without a call for the usual sizes.
inline void copy_element(void* to, const void* from, uint32_t bytes) {
    switch (bytes) {
        case 4: std::memcpy(to, from, 4); break;
        case 8: std::memcpy(to, from, 8); break;
        case 16: std::memcpy(to, from, 16); break;
        default: std::memcpy(to, from, bytes);
    }
}

/// The 32-byte sectors that a global access touches, and the fewest that could hold its bytes.
struct Sectors {
    uint32_t touched, ideal;
};
Sectors count_sectors(const Access& access);

/// The passes that a shared access needs beyond those that its width does.
uint32_t count_bank_conflicts(const Access& access);

uint32_t count_distinct_offsets(const Access& access);

}  // namespace kernelab::sim
