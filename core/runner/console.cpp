#include "runner/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/installation.hpp"

namespace kernelab {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";
constexpr size_t bar_width = 24;

bool on_terminal() {
    static const bool terminal = isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb";
    return terminal;
}

size_t terminal_width() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void tell(std::string_view line) {
    write_all(STDERR_FILENO, formatted("{}{}\n", on_terminal() ? clear_line : "", line));
}

void print(std::string_view text) {
    if (!write_all(STDOUT_FILENO, text) && errno != EPIPE)
        throw StorageError("cannot write to standard output: " + last_system_error());
}

Progress::~Progress() {
    if (on_terminal()) write_all(STDERR_FILENO, clear_line);
}

void Progress::advance(bool reused) {
    ++done_;
    reused_ += reused ? 1 : 0;
}

std::string Progress::summary() const {
    if (!total_) return formatted("{} done", done_);
    std::string text = formatted("{}/{}", done_, std::max(*total_, done_));
    if (done_ > reused_ && done_ < *total_ && since_start_.seconds() > 1) {
        const double each = since_start_.seconds() / static_cast<double>(done_ - reused_);
        text += formatted(", {} left", human_duration(each * static_cast<double>(*total_ - done_)));
    }
    return text;
}

void Progress::show() {
    // A log gets a line every few seconds at first, and ever fewer as the run goes on.
    const double pause = on_terminal() ? 0.1 : std::clamp(since_start_.seconds() / 10, 3.0, 60.0);
    if (since_shown_.seconds() < pause) return;
    since_shown_.restart();
    if (!on_terminal()) return tell(formatted("{}: {}", summary(), activity_));

    const size_t filled = total_ > 0U ? bar_width * std::min(done_, *total_) / *total_ : 0;
    const std::string bar =
        total_ ? formatted("[{}{}] ", std::string(filled, '#'), std::string(bar_width - filled, '.')) : "";
    const std::string line = formatted("{}{}  {}", bar, summary(), activity_).substr(0, terminal_width() - 1);
    write_all(STDERR_FILENO, formatted("{}{}\r", clear_line, line));
}

std::string human_duration(double seconds) {
    const auto whole = static_cast<int64_t>(std::ceil(seconds));
    if (whole < 60) return formatted("{} s", whole);
    if (whole < 3600) return formatted("{} min {:02} s", whole / 60, whole % 60);
    return formatted("{} h {:02} min", whole / 3600, whole % 3600 / 60);
}

}  // namespace kernelab
