#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include "record/run_folder.hpp"
#include "runner/console.hpp"

namespace kernelab {

/// What the scheduler needs to know of a point's record.
struct Result {
    std::string inputs;
    Status status = Status::ok;
    std::optional<double> time_us;
    /// What a search is told: the first measurement, or the simulator's instruction count. Finals do not change it,
    /// so a resumed search takes the same path.
    std::optional<double> cost;
    bool is_finalist = false;
    int64_t revision = 0;
};

Result result_of(const Record& record);

struct RunTally {
    uint64_t succeeded = 0, skipped = 0, failed = 0;
    uint64_t reused = 0;  ///< Of those, the points whose stored record still held.
};

/// Where every finished point goes: to disk, to the progress display and into the tally.
class Ledger {
  public:
    /// `amend` sees each new record before it is stored. `on_point` is told the id of every point of this run.
    Ledger(RunWriter& writer, Progress& progress, std::function<void(Record&)> amend,
           std::function<void(const std::string&)> on_point);

    /// Reads what an earlier run left in the folder. With `retry`, only successes will be reused.
    void load(const std::filesystem::path& folder, bool retry);

    /// The stored result of a point, if it was made from the same inputs. It then counts as done.
    std::optional<Result> reuse(const std::string& id, const std::string& device, const std::string& inputs);

    /// `again` if it replaces the record of a point that had succeeded, as a finalist's does.
    Result store(Record record, bool again);

    /// How many stored results no point has asked for.
    size_t unclaimed() const { return stored_.size(); }

    const RunTally& tally() const { return tally_; }
    Progress& progress() { return progress_; }

  private:
    void count(Status status);

    RunWriter& writer_;
    Progress& progress_;
    std::function<void(Record&)> amend_;
    std::function<void(const std::string&)> on_point_;
    std::unordered_map<std::string, Result> stored_;
    std::unordered_map<std::string, int64_t> revisions_;  ///< For the new records of points, where it is not 0.
    bool retry_ = false;
    RunTally tally_;
};

}  // namespace kernelab
