// Where this program and its parts are. A build tree and an installed one have the same layout.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kernelab {

std::string_view program_version();
std::filesystem::path program_path();
/// What to execute for another process of this very program, even if its file has been deleted or replaced.
std::string program_to_spawn();

/// lib/kernelab beside the program's bin/: the built-in plugins.
std::filesystem::path plugin_folder();

/// share/kernelab beside the program's bin/: configs/ and kernels_src/.
std::filesystem::path data_folder();

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environment_variable(const char* name);

}  // namespace kernelab
