// How the addresses of a warp's lanes lie relative to each other. A loop moves them all by the same amount, so what
// is worked out for one request, such as its bank conflicts, holds for the next one through the same register.
#pragma once

#include <cstdint>

#include "sim/exec/lanes.hpp"

namespace kernelab::sim {

/// The 32-byte sectors that a global access touches, and the fewest that could hold its bytes.
struct Sectors {
    uint32_t touched = 0, ideal = 0;
};

class Pattern {
  public:
    enum Shape : uint8_t {
        uniform,
        consecutive,
        eights,  ///< Each eight lanes share an address.
        scattered
    };

    void assign(const Lanes<uint32_t>& offsets, Mask which, uint32_t width);

    /// Whether these addresses, of which `first` is the first lane's, have this pattern.
    template <class Word>
    bool matches(const Word* addresses, Word first, Mask which, uint32_t width) const {
        if (which != lanes || width != bytes) return false;
        const auto mismatch = [&](int lane) -> Word {
            return (addresses[lane] - first) ^ static_cast<Word>(deltas[lane]);
        };
        if (which != all_lanes) return (which & lanes_where([&](int lane) { return mismatch(lane) != 0; })) == 0;
        Word any = 0;
        for (int lane = 0; lane < warp_size; ++lane) any |= mismatch(lane);
        return any == 0;
    }

    // These take the first lane's offset, and remember their results.
    Sectors sectors(uint32_t first) {
        if (touched_sectors_[first % 32] == 0) count_sectors(first % 32);
        return {touched_sectors_[first % 32], ideal_sectors_};
    }
    /// The passes through shared memory's banks beyond those that the access's width needs.
    uint32_t bank_conflicts(uint32_t first, bool is_load) {
        if (first % 4 != bank_phase_ || is_load != counted_load_) count_bank_conflicts(first, is_load);
        return bank_conflicts_;
    }

    uint32_t distinct_addresses() const;

    /// From the first lane's address. Zero for the other lanes, so that loops need not leave them out.
    alignas(32) Lanes<int32_t> deltas = {};
    Mask lanes = 0;
    uint32_t bytes = 0;  ///< For each lane.
    int32_t least = 0, greatest = 0;
    bool is_aligned = false;  ///< If the first lane is.
    Shape shape = uniform;
    uint64_t furthest = 0;  ///< The highest global address that a first lane has had.

  private:
    static constexpr uint32_t unknown = ~uint32_t{0};

    void count_sectors(uint32_t phase);
    void count_bank_conflicts(uint32_t first, bool is_load);
    Mask one_lane_for_each_unit(Mask among, uint32_t first, uint32_t unit) const;
    bool is_paired(int distance) const;

    std::array<uint8_t, 32> touched_sectors_ = {};  // By where in a sector the first lane is. Zero if unknown.
    uint32_t ideal_sectors_ = 0;
    uint32_t bank_phase_ = unknown, bank_conflicts_ = 0;
    bool counted_load_ = false;
};

}  // namespace kernelab::sim
