// Who competes with whom, and who wins. Worked out once, so that no two reporters can disagree.
#pragma once

#include <optional>
#include <vector>

#include "record/run_folder.hpp"

namespace kernelab {

/// Where one point stands in its problem. kernelab/reporter.h defines the members.
struct Standing {
    bool best_of_variant = false;
    std::optional<int64_t> rank;
    std::optional<double> vs_baseline;

    bool best() const { return rank == 1; }
};

/// The points of one problem on one device model, as indices of the run's records.
struct Contest {
    std::vector<size_t> points;
    std::optional<size_t> baseline;
    bool simulated = false;
};

struct Ranking {
    std::vector<Contest> contests;  ///< In the order of their first records.
    std::vector<Standing> points;   ///< One for each record.
};

Ranking rank_points(const StoredRun& run);

}  // namespace kernelab
