#pragma once

#include "runner/reporting.hpp"
#include "runner/run.hpp"

namespace kernelab {

/// Runs the request, and again on every save of one of its files, until it is interrupted. All passes share one
/// folder, so a point whose inputs have not changed is not redone. Returns the exit status.
int watch(RunRequest request, const ReportFlags& flags, Crew& crew);

}  // namespace kernelab
