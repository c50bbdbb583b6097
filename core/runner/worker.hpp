#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "base/stopwatch.hpp"
#include "runner/channel.hpp"
#include "runner/job.hpp"

namespace kernelab {

/// What every worker must know. The number tells one job from the next under --watch.
struct Briefing {
    uint64_t number;
    const Job& job;
    const SourceStore& sources;
};

/// The parent's handle on a worker process; worker_main.hpp has the protocol.
class Worker {
  public:
    /// `wrapper` goes before the program on its command line: a profiler and its options.
    explicit Worker(const std::string& role, std::vector<std::string> wrapper = {});

    /// Sends a task, with the job and the files that the worker has not had yet.
    void send(const Briefing& briefing, const Json& task);

    /// Waits for a message. Nothing if the worker has gone. An error that ends the run is thrown here.
    std::optional<Json> receive();

    /// It is overdue once this many seconds have passed. Nothing lifts the limit.
    void allow(std::optional<double> seconds);
    bool overdue() const { return limit_ && since_limit_.seconds() > *limit_; }
    double seconds_on_task() const { return since_task_.seconds(); }

    int descriptor() const { return channel_->descriptor(); }
    void kill() { child_->kill(); }
    /// Asks it to end in the ordinary way, and waits.
    Exit stop();
    /// For a worker that has gone: "was killed by signal 11 (Segmentation fault)".
    std::string cause_of_death();

  private:
    std::optional<Channel> channel_;
    std::unique_ptr<Child> child_;
    std::optional<uint64_t> briefed_;
    size_t files_sent_ = 0;
    std::string error_;
    std::optional<double> limit_;
    Stopwatch since_limit_, since_task_;
};

/// Waits until one of the workers has something to say, a signal arrives, or the time is up. Gives those that have.
std::vector<Worker*> wait_for_workers(const std::vector<Worker*>& workers, int milliseconds);

}  // namespace kernelab
