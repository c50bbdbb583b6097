// From what a compiler gave back to a status and a message.
#pragma once

#include <vector>

#include "jit/compiled.hpp"
#include "jit/job.hpp"
#include "jit/nvrtc.hpp"
#include "jit/translation_unit.hpp"

namespace kernelab::jit {

Compiled failure(Status status, std::string message);

/// Leaves the route unset.
Compiled judge(const Job& job, const std::vector<Trap>& traps, const CompilerOutput& output);

}  // namespace kernelab::jit
