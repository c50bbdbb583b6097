// Reads what Nsight Compute and compute-sanitizer write.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace kernelab {

/// The counters of each launch, by name, from the output of `ncu --csv --page raw`.
std::vector<Json> parse_ncu_log(std::string_view log);

/// For several launches, a counter whose name ends in .sum is added up, and any other is averaged.
Json combine_launches(std::span<const Json> launches);

/// The start of what compute-sanitizer has found, or nothing.
std::string sanitizer_errors(std::string_view log);

}  // namespace kernelab
