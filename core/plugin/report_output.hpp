// Where a reporter's output goes.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "plugin/reporters.hpp"

namespace kernelab {

/// "-", or an absolute path. A folder stands for the reporter's default file in it, and {run} for the name of the
/// run's folder. Throws StorageError if that would be one of a run's own files.
std::string output_path(const std::string& requested, const ReporterInfo& reporter,
                        const std::filesystem::path& run_folder);

/// Replaces a file in one step, through a symbolic link if it is one. Standard output, devices and pipes are
/// written to as they are. Throws StorageError.
void deliver_output(const std::string& path, std::string_view bytes);

}  // namespace kernelab
