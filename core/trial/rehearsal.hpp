#pragma once

#include <string>
#include <vector>

#include "jit/compiler.hpp"
#include "sweep/points.hpp"
#include "trial/target.hpp"

namespace kernelab {

/// Does all for a point that needs no device: compiles it and its reference, and holds every launch against its
/// kernel and the target's limits. Returns the compiler's warnings. Throws PointFailure.
std::vector<std::string> rehearse(const Experiment& experiment, const Point& point, const Target& target,
                                  Compiler& compiler);

}  // namespace kernelab
