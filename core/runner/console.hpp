// What the user sees on standard error while a run goes on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/stopwatch.hpp"

namespace kernelab {

/// Writes a line to standard error, clear of any progress bar.
void tell(std::string_view line);

/// Writes text to standard output. Throws StorageError.
void print(std::string_view text);

/// A bar with the time left on a terminal, and otherwise a plain line now and then.
class Progress {
  public:
    /// The total is missing if there are too many points to count them first.
    explicit Progress(std::optional<uint64_t> total) : total_(total) {}
    Progress(const Progress&) = delete;
    ~Progress();

    /// A point that is `reused` took no time, and says nothing about how long the rest will take.
    void advance(bool reused);
    void set_activity(std::string activity) { activity_ = std::move(activity); }

    /// Call often; it decides when there is something to show.
    void show();

  private:
    std::string summary() const;

    std::optional<uint64_t> total_;
    uint64_t done_ = 0, reused_ = 0;
    std::string activity_;
    Stopwatch since_start_, since_shown_;
};

/// "45 s", "3 min 05 s", "2 h 10 min".
std::string human_duration(double seconds);

}  // namespace kernelab
