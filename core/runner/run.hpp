#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <set>

#include "runner/crew.hpp"
#include "runner/feed.hpp"
#include "runner/ledger.hpp"
#include "trial/needs.hpp"

namespace kernelab {

struct RunRequest {
    Job job;  ///< The run fills in its folders.
    Selection selection;
    std::optional<std::filesystem::path> out;
    bool resume = false;
    bool retry = false;                ///< A stored point that failed or was skipped does not count as done.
    bool explain = false;              ///< Keep the simulator's findings.
    std::vector<std::string> command;  ///< For the manifest.
    std::function<void(Record&)> amend;
    std::function<void(const std::string& id)> on_point;
};

/// One pass over some experiments, from their configs to a folder of records.
class Run {
  public:
    /// Reads the configs and all their sources into `sources`, and stores nothing yet. Throws Refusal.
    Run(RunRequest request, Crew& crew, SourceStore& sources);

    const std::vector<Experiment>& experiments() const { return experiments_; }
    const std::set<std::filesystem::path>& data_files() const { return data_files_; }
    /// The configs, sources, headers and data files.
    std::vector<std::filesystem::path> input_files() const;
    std::optional<uint64_t> point_count() const { return point_count_; }

    /// Ends early on an interruption. Throws Refusal if the folder is taken, and StorageError.
    RunTally execute();

    /// Known once execute() has started.
    const std::filesystem::path& folder() const { return folder_; }

  private:
    void write_manifest(RunWriter& writer, bool complete);
    void work(Ledger& ledger);

    RunRequest request_;
    Crew& crew_;
    SourceStore& sources_;
    std::vector<Experiment> experiments_;
    std::optional<Compiler> compiler_;
    std::list<Target> targets_;  ///< One for each model of device.
    std::set<std::filesystem::path> data_files_;
    PinnedFiles data_;
    std::optional<uint64_t> point_count_ = 0;
    std::filesystem::path folder_;
    std::string started_, job_hash_;
};

}  // namespace kernelab
