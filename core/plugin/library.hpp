// Finding and loading plugins. A plugin of the kind "reporter" with the name "csv" is the file reporter-csv.so.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace kernelab {

/// The file is there but the system's loader rejects it, as when a library that it needs is missing.
struct LoadFailure : Refusal {
    using Refusal::Refusal;
};

/// The folders on KERNELAB_PLUGIN_PATH, then the one beside the program. An empty entry is ignored, so the current
/// folder is searched only if it is named.
std::vector<std::filesystem::path> plugin_search_path();

/// The plugins of one kind on the search path, by name. An earlier folder hides a later one. Loads nothing.
std::map<std::string, std::filesystem::path> installed_plugins(std::string_view kind);

/// The file of a plugin, given its name, or its path if that holds a slash. Throws Refusal.
std::filesystem::path find_plugin(std::string_view kind, const std::string& name);

/// Loads a library for the rest of the process's life, and returns the address of a symbol that it exports.
/// Throws LoadFailure, or Refusal if the symbol is missing.
void* load_symbol(const std::filesystem::path& library, const std::string& symbol);

}  // namespace kernelab
