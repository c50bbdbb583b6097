#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "runner/worker.hpp"

namespace kernelab {

/// A device and its worker, which is started again after a fault.
class Station {
  public:
    Station(std::string role, std::vector<std::string> wrapper);

    /// Waits for a new worker to name its device. Returns the number of GPUs. Throws Refusal.
    int64_t greet();

    const DeviceInfo& info() const { return info_; }

    /// Starts one if there is none.
    Worker& worker();
    Worker* running() { return worker_.get(); }
    void dismiss() { worker_.reset(); }

  private:
    std::string role_;
    std::vector<std::string> wrapper_;
    DeviceInfo info_;
    std::unique_ptr<Worker> worker_;
};

/// The worker processes of a command. They outlast a run, so that --watch need not start them again.
class Crew {
  public:
    /// `devices` is the argument of --device, or empty for none. `jobs` limits the compile workers and the
    /// simulator's threads. Throws Refusal.
    Crew(const std::string& devices, std::optional<int64_t> jobs, const std::vector<std::string>& wrapper = {});
    Crew(const Crew&) = delete;
    ~Crew() { kill_all(); }

    const int jobs;
    const TempFolder scratch;
    std::list<Station> stations;
    std::vector<std::unique_ptr<Worker>> idle_compilers;

    bool simulated() const { return !stations.empty() && stations.front().info().simulated; }
    uint64_t next_job_number() { return ++job_count_; }

    /// Ends every worker without waiting, since a process with a GPU context takes a while to go.
    void kill_all();

  private:
    void add_simulators(size_t count);
    void add_gpus(const std::vector<std::string>& numbers, const std::vector<std::string>& wrapper);

    uint64_t job_count_ = 0;
};

}  // namespace kernelab
