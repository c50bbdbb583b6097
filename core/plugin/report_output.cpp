#include "plugin/report_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace kernelab {
namespace {

fs::path without_links(const fs::path& path) {
    std::error_code failure;
    const fs::path resolved = fs::weakly_canonical(path, failure);
    return failure ? path : resolved;
}

bool belongs_to_a_run(const fs::path& path) {
    const std::string name = path.filename().string();
    const bool reserved = name == "run.json" || name == "records.jsonl" || name.starts_with("run.shard-") ||
                          name.starts_with("records.shard-");
    return reserved && holds_run(path.parent_path());
}

void write_stream(int descriptor, const std::string& name, std::string_view bytes) {
    // A reader that has seen enough, like `head`, is no failure.
    if (descriptor < 0 || (!write_all(descriptor, bytes) && errno != EPIPE))
        throw StorageError(formatted("cannot write {}: {}", name, last_system_error()));
}

}  // namespace

std::string output_path(const std::string& requested, const ReporterInfo& reporter, const fs::path& run_folder) {
    if (requested == "-" || (requested.empty() && reporter.default_path == "-")) return "-";
    const fs::path folder = without_links(fs::absolute(run_folder));
    fs::path path = folder;
    if (!requested.empty()) path = fs::absolute(replace_all(requested, "{run}", folder.filename().string()));
    std::error_code ignored;
    if (!path.has_filename() || fs::is_directory(path, ignored))
        path /= reporter.default_path == "-" ? reporter.name + ".txt" : reporter.default_path;
    if (belongs_to_a_run(without_links(path)))
        throw StorageError(formatted("{} is part of a stored run; give the report another name", path.string()));
    return path.string();
}

void deliver_output(const std::string& path, std::string_view bytes) {
    if (path == "-" || path == "/dev/stdout") return write_stream(STDOUT_FILENO, "to standard output", bytes);
    if (path == "/dev/stderr") return write_stream(STDERR_FILENO, "to standard error", bytes);
    std::error_code ignored;
    if (!fs::is_other(fs::status(path, ignored))) return write_file_atomically(without_links(path), bytes);
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    write_stream(stream.get(), path, bytes);
}

}  // namespace kernelab
