// What a simulated run counts.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "device/counters.hpp"
#include "sim/decode/program.hpp"

namespace kernelab::sim {

/// A request is one warp executing one memory instruction.
struct Tally {
    enum Counter {
        instructions,
        lanes,  ///< Summed over the instructions.
        // Each kind of global access has these three, in this order.
        load_requests,
        load_sectors,
        load_ideal_sectors,
        store_requests,
        store_sectors,
        store_ideal_sectors,
        shared_requests,
        bank_conflicts,
        constant_requests,
        constant_replays,
        branches,
        divergent_branches,
        barriers,
        size
    };

    std::array<uint64_t, size> counts = {};

    uint64_t& operator[](int counter) { return counts[counter]; }
    uint64_t operator[](int counter) const { return counts[counter]; }
    Tally& operator+=(const Tally& other);
};

/// One thread's counts for one launch. Instructions are counted a segment at a time.
struct LaunchTally {
    struct Segment {
        uint64_t runs = 0, lanes = 0;
    };

    explicit LaunchTally(const Program& program) : lines(program.lines.size()), segments(program.segments) {}

    std::vector<Tally> lines;
    std::vector<Segment> segments;
};

/// The counts of any number of launches, by source line.
class Profile {
  public:
    void add(const Program& program, const LaunchTally& tally);
    Counters report() const;

  private:
    std::map<std::pair<std::string, uint64_t>, Tally> lines_;
};

}  // namespace kernelab::sim
