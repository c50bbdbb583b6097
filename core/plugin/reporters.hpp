#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "record/run_folder.hpp"

namespace kernelab {

/// One use of a reporter: a [[report]] table or a --report flag.
struct ReportRequest {
    std::string plugin;  ///< A name, or the path of a library if it holds a slash.
    /// Absolute; "-" for standard output; or empty for the reporter's own choice, in the run's folder.
    /// {run} in it stands for the name of the run's folder.
    std::string path;
    std::vector<std::pair<std::string, std::string>> options;
};

struct ReporterOption {
    std::string name, description;
    std::optional<std::string> default_value;  ///< Nothing if the user must give it.
};

struct ReporterInfo {
    std::string name, description;
    std::filesystem::path library;
    std::string default_path;  ///< Where it writes if it is given no path: a file's name, or "-".
    std::vector<ReporterOption> options;
    bool appends = false;  ///< It adds to its file, so several runs can go to one path.
};

/// "csv", for that name or for a path that ends in reporter-csv.so.
std::string reporter_name(const std::string& plugin);

// These load foreign code into the calling process.

/// The reporters on KERNELAB_PLUGIN_PATH and beside the program. One that cannot be loaded adds to `problems`.
std::vector<ReporterInfo> list_reporters(std::vector<std::string>& problems);

/// Throws Refusal for an unknown name, a bad option, a missing file or symbol, or a wrong ABI version.
ReporterInfo check_reporter(const ReportRequest& request);

/// Hands the run and the verdicts on its claims to one reporter. Throws StorageError if the reporter fails.
void run_reporter(const ReportRequest& request, const StoredRun& run);

}  // namespace kernelab
