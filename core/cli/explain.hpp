#pragma once

#include <functional>

#include "runner/run.hpp"

namespace kernelab {

/// Runs the request's points on the simulator at quick sizes, and gives what adds the findings to a GPU's records.
std::function<void(Record&)> explain_by_simulation(RunRequest request, int jobs);

}  // namespace kernelab
