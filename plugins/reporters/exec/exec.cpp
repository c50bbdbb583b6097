// Hands the records to any command, as JSON Lines on its standard input. What it prints is the report.
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "common/records.hpp"

namespace kernelab::plugin {
namespace {

void require(bool done, const char* what) {
    if (!done) throw std::system_error(errno, std::generic_category(), what);
}

struct Close {
    void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, Close>;

/// Files in memory stand in for pipes: the command may read and write in any order, or stop reading, and neither
/// side can block the other.
File memory_file() {
    File file(fdopen(memfd_create("kernelab-exec", MFD_CLOEXEC), "w+"));
    require(file != nullptr, "cannot make a file in memory");
    return file;
}

/// Returns the wait status. Without `output`, the command writes to our own.
int run_shell(std::string command, FILE* input, FILE* output) {
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, fileno(input), STDIN_FILENO);
    if (output != nullptr) posix_spawn_file_actions_adddup2(&streams, fileno(output), STDOUT_FILENO);

    // The host ignores some signals, and a shell pipeline relies on their defaults.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    char shell[] = "/bin/sh", flag[] = "-c";
    char* const arguments[] = {shell, flag, command.data(), nullptr};
    pid_t child = 0;
    const int failure = posix_spawn(&child, shell, &streams, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), "cannot start /bin/sh");

    int status = 0;
    while (waitpid(child, &status, 0) < 0) require(errno == EINTR, "cannot wait for the command");
    return status;
}

void pipe_records(const Report& report) {
    const File input = memory_file();
    for (const Field record : report.records()) std::fputs((report.json(record) + "\n").c_str(), input.get());
    require(std::fseek(input.get(), 0, SEEK_SET) == 0 && std::ferror(input.get()) == 0, "cannot hold the records");

    setenv("KERNELAB_RUN", report.folder().c_str(), 1);
    const std::string command = report.option("command");
    const File output = report.path() == "-" ? nullptr : memory_file();
    const int status = run_shell(command, input.get(), output.get());
    if (WIFSIGNALED(status))
        throw std::runtime_error("`" + command + "` was killed by signal " + std::to_string(WTERMSIG(status)));
    if (status != 0)
        throw std::runtime_error("`" + command + "` exited with status " + std::to_string(WEXITSTATUS(status)));

    if (output == nullptr) return;
    std::rewind(output.get());
    char piece[1 << 16];
    while (const size_t count = std::fread(piece, 1, sizeof piece, output.get()))
        report << std::string_view(piece, count);
}

void check_command(const Report& report) {
    if (split(report.option("command"), ' ').empty()) throw std::runtime_error("the command is empty");
}

}  // namespace
}  // namespace kernelab::plugin

KERNELAB_REPORTER(Reporter("Runs a command with the records as JSON Lines on its standard input", pipe_records)
                      .option("command", "A shell command; KERNELAB_RUN holds the run's folder")
                      .check(check_command))
