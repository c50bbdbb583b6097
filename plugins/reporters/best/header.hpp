#pragma once

#include "common/records.hpp"

namespace kernelab::plugin {

/// Writes a C++17 header with a namespace for each experiment: the best point of each problem, and a look-up.
void write_header(const Report& report);

}  // namespace kernelab::plugin
