#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"

namespace kernelab {

/// What a simulated run counted.
struct Counters {
    /// Totals by metric name: global_load_sectors, shared_bank_conflicts and so on.
    Json totals;
    /// An object for each source line that ran: "file", "line", and its counters that are not zero.
    Json lines;
    /// The worst lines in plain words, worst first: "tile.cu:14: stores touch 32 sectors a request; 4 would do".
    std::vector<std::string> findings;
};

}  // namespace kernelab
