#pragma once

#include "jit/compiled.hpp"
#include "jit/job.hpp"

namespace kernelab::jit {

/// Compiles by the first route that works: the files as they are, their device code alone, or nvcc.
Compiled compile_job(const Job& job);

}  // namespace kernelab::jit
