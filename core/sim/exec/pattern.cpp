#include "sim/exec/pattern.hpp"

#include <algorithm>

namespace kernelab::sim {
namespace {

constexpr uint32_t sector_bytes = 32, banks = 32, bank_bytes = 4;

}  // namespace

void Pattern::assign(const Lanes<uint32_t>& offsets, Mask which, uint32_t width) {
    const uint32_t first = offsets[first_lane(which)];
    Lanes<int32_t> steps;
    int32_t low = 0, high = 0;
    uint32_t any = 0, off_line = 0;
    for (int lane = 0; lane < warp_size; ++lane) {
        steps[lane] =
            static_cast<int32_t>((offsets[lane] - first) & -static_cast<Mask>((which & lane_bits[lane]) != 0));
        low = std::min(low, steps[lane]);
        high = std::max(high, steps[lane]);
        any |= steps[lane];
        off_line |= steps[lane] ^ (lane * width);
    }
    bool in_eights = which == all_lanes;
    for (int lane = 1; in_eights && lane < warp_size; ++lane) in_eights = steps[lane] == steps[lane / 8 * 8];

    deltas = steps;
    lanes = which;
    bytes = width;
    least = low;
    greatest = high;
    is_aligned = (any & (width - 1)) == 0;
    shape = any == 0 ? uniform : off_line == 0 ? consecutive : in_eights ? eights : scattered;
    touched_sectors_ = {};
    ideal_sectors_ = 0;
    bank_phase_ = unknown;
}

/// The first lane to touch each aligned piece of `unit` bytes, which is a power of two.
Mask Pattern::one_lane_for_each_unit(Mask among, uint32_t first, uint32_t unit) const {
    // Addresses mostly rise with the lane, and then each need only be compared with the one before.
    Mask found = 0;
    bool rises = true;
    int64_t previous = INT64_MIN;
    for (const int lane : each_lane(among)) {
        const int64_t piece = (int64_t{first} + deltas[lane]) & -int64_t{unit};
        found |= static_cast<Mask>(piece != previous) << lane;
        rises &= piece >= std::exchange(previous, piece);
    }
    if (rises) return found;

    std::array<uint32_t, 64> seen;  // A hash table.
    uint64_t occupied = 0;
    among = std::exchange(found, 0);
    for (const int lane : each_lane(among)) {
        const uint32_t piece = (first + deltas[lane]) & -unit;
        uint32_t slot = piece * 0x9e37'79b9 >> 26;
        while ((occupied >> slot & 1) != 0 && seen[slot] != piece) slot = (slot + 1) % seen.size();
        found |= static_cast<Mask>(~occupied >> slot & 1) << lane;
        occupied |= uint64_t{1} << slot;
        seen[slot] = piece;
    }
    return found;
}

uint32_t Pattern::distinct_addresses() const {
    return shape == uniform ? 1 : shape == consecutive ? warp_size : std::popcount(one_lane_for_each_unit(lanes, 0, 1));
}

void Pattern::count_sectors(uint32_t phase) {
    touched_sectors_[phase] = shape <= consecutive ? (phase + greatest) / sector_bytes + 1
                                                   : std::popcount(one_lane_for_each_unit(lanes, phase, sector_bytes));
    if (ideal_sectors_ == 0) ideal_sectors_ = (distinct_addresses() * bytes + sector_bytes - 1) / sector_bytes;
}

/// Whether each lane asks for the same address as its active neighbour, lane ^ distance.
bool Pattern::is_paired(int distance) const {
    for (const int lane : each_lane(lanes)) {
        if (has_lane(lanes, lane ^ distance) && deltas[lane] != deltas[lane ^ distance]) return false;
    }
    return true;
}

void Pattern::count_bank_conflicts(uint32_t first, bool is_load) {
    counted_load_ = is_load;
    bank_phase_ = first % bank_bytes;
    bank_conflicts_ = 0;
    if (shape <= consecutive || int64_t{greatest} - least <= (banks - 1) * bank_bytes) return;
    // A pass moves 128 bytes, so wide accesses go by half or quarter warps. Twice as many lanes fit if they load in
    // pairs. A wide access is aligned, so its first word stands for the rest.
    int group = std::min<int>(warp_size, banks * bank_bytes / bytes);
    if (is_load && group < warp_size && (is_paired(1) || is_paired(2))) group *= 2;
    for (int start = 0; start < warp_size; start += group) {
        std::array<uint8_t, banks> words = {};
        uint8_t passes = 1;
        for (const int lane :
             each_lane(one_lane_for_each_unit(lanes & all_lanes >> (warp_size - group) << start, first, bank_bytes))) {
            passes = std::max(passes, ++words[(first + deltas[lane]) / bank_bytes % banks]);
        }
        bank_conflicts_ += passes - 1;
    }
}

}  // namespace kernelab::sim
