#include "base/installation.hpp"

#include <cstdlib>

namespace kernelab {

std::string_view program_version() { return KERNELAB_VERSION; }

std::filesystem::path program_path() {
    static const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe");
    return path;
}

std::string program_to_spawn() {
    // Its own name reads better in a list of processes.
    std::error_code ignored;
    return std::filesystem::equivalent(program_path(), "/proc/self/exe", ignored) ? program_path() : "/proc/self/exe";
}

std::filesystem::path plugin_folder() { return program_path().parent_path().parent_path() / "lib/kernelab"; }

std::filesystem::path data_folder() { return program_path().parent_path().parent_path() / "share/kernelab"; }

std::optional<std::string> environment_variable(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') return std::nullopt;
    return value;
}

}  // namespace kernelab
