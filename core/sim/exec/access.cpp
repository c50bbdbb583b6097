#include "sim/exec/access.hpp"

namespace kernelab::sim {
namespace {

constexpr uint32_t sector_bytes = 32, banks = 32, bank_bytes = 4;

/// The active lanes' offsets in rising order. Returns how many there are.
int sort_offsets(const Access& access, Mask lanes, Lanes<uint32_t>& sorted) {
    int count = 0;
    for (const int lane : each_lane(lanes)) sorted[count++] = access.offsets[lane];
    if (!std::is_sorted(sorted.begin(), sorted.begin() + count)) std::sort(sorted.begin(), sorted.begin() + count);
    return count;
}

/// How many different values offset >> shift has.
uint32_t count_distinct(const Lanes<uint32_t>& sorted, int count, int shift) {
    uint32_t distinct = 1;
    for (int k = 1; k < count; ++k) distinct += (sorted[k] ^ sorted[k - 1]) >> shift != 0;
    return distinct;
}

/// The most different words that the lanes ask of one bank. A wide access is aligned, so its first word stands for
/// the rest.
uint32_t passes(const Access& access, Mask lanes) {
    std::array<uint32_t, banks> last_word;
    Mask used = 0;
    bool clashes = false;
    for (const int lane : each_lane(lanes)) {
        const uint32_t word = access.offsets[lane] / bank_bytes, bank = word % banks;
        clashes |= has_lane(used, bank) && last_word[bank] != word;
        used |= lane_bit(bank);
        last_word[bank] = word;
    }
    if (!clashes) return 1;

    Lanes<uint32_t> sorted;
    std::array<uint32_t, banks> words = {};
    const int count = sort_offsets(access, lanes, sorted);
    for (int k = 0; k < count; ++k) {
        if (k == 0 || sorted[k] / bank_bytes != sorted[k - 1] / bank_bytes) ++words[sorted[k] / bank_bytes % banks];
    }
    return *std::ranges::max_element(words);
}

/// Whether each lane asks for the same address as its active neighbour, lane ^ distance.
bool is_paired(const Access& access, int distance) {
    for (const int lane : each_lane(access.lanes)) {
        const int partner = lane ^ distance;
        if (has_lane(access.lanes, partner) && access.offsets[lane] != access.offsets[partner]) return false;
    }
    return true;
}

}  // namespace

Sectors count_sectors(const Access& access) {
    const auto ideal = [&](uint32_t addresses) { return (addresses * access.bytes + sector_bytes - 1) / sector_bytes; };
    if (access.shape != Access::scattered) {
        return {access.high / sector_bytes - access.low / sector_bytes + 1,
                ideal(access.shape == Access::uniform ? 1 : warp_size)};
    }
    Lanes<uint32_t> sorted;
    const int count = sort_offsets(access, access.lanes, sorted);
    return {count_distinct(sorted, count, std::countr_zero(sector_bytes)), ideal(count_distinct(sorted, count, 0))};
}

uint32_t count_distinct_offsets(const Access& access) {
    Lanes<uint32_t> sorted;
    return access.shape == Access::uniform ? 1 : count_distinct(sorted, sort_offsets(access, access.lanes, sorted), 0);
}

uint32_t count_bank_conflicts(const Access& access) {
    if (access.shape != Access::scattered || access.high / bank_bytes - access.low / bank_bytes < banks) return 0;
    // A pass moves 128 bytes, so wide accesses go by half or quarter warps. Twice as many lanes fit if they ask in
    // pairs.
    int group = std::min<int>(warp_size, banks * bank_bytes / access.bytes);
    if (group < warp_size && (is_paired(access, 1) || is_paired(access, 2))) group *= 2;
    uint32_t conflicts = 0;
    for (int first = 0; first < warp_size; first += group) {
        conflicts += passes(access, access.lanes & (all_lanes >> (warp_size - group) << first)) - 1;
    }
    return conflicts;
}

}  // namespace kernelab::sim
