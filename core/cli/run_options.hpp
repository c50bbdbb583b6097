// The options that the commands which run experiments have in common.
#pragma once

#include "cli/command.hpp"
#include "runner/reporting.hpp"
#include "runner/run.hpp"

namespace kernelab {

/// CONFIG, --all, --set, --variant, --quick and --seed: which points exist.
std::vector<Option> point_options();
/// --search and --budget.
std::vector<Option> search_options();
/// --report and --report-option.
std::vector<Option> report_options();
Option jobs_option();

std::vector<Option> joined(std::initializer_list<std::vector<Option>> lists);

/// Reads whichever of the above, and of --out, --resume, --shard, --explain and --no-timing, were given.
/// Throws Refusal.
RunRequest read_run_request(const Arguments& arguments);
ReportFlags read_report_flags(const Arguments& arguments);

}  // namespace kernelab
