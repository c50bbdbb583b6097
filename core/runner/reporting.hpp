// Reporters are foreign code, so each runs in a process of its own that reads the stored records.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/experiment.hpp"
#include "plugin/reporters.hpp"

namespace kernelab {

struct Report {
    ReportRequest request;
    std::string experiment;  ///< If set, the reporter sees only this experiment.
    std::string place;       ///< Of its [[report]] table, if it has one.
};

/// The arguments of --report (NAME[=PATH]) and --report-option (NAME.KEY=VALUE).
struct ReportFlags {
    std::vector<std::string> reports, options;
};

/// What to run: the flags' reporters, the experiments' own, and each of `defaults` that is not among those.
/// Only one gets standard output, and the flags come first. A path in a config is left relative: it is the run's.
/// Every reporter is loaded and its options are checked, in a child process. Throws Refusal.
std::vector<Report> choose_reports(const ReportFlags& flags, const std::vector<Experiment>& experiments,
                                   const std::vector<std::string>& defaults);

/// Throws Refusal if a report would replace one of these files. A header may be replaced: `best` writes those.
void refuse_to_replace(const std::vector<Report>& reports, const std::vector<std::filesystem::path>& inputs);

/// Runs them all, also after one has failed, and says on standard error why one did. False if any did.
/// With `ids`, they see only those points.
bool run_reports(const std::vector<Report>& reports, const std::filesystem::path& folder,
                 const std::optional<std::vector<std::string>>& ids = std::nullopt);

/// The child's side of the two above: it reads its task from standard input. Returns the exit status, or throws.
int reporter_main();

}  // namespace kernelab
