#include "runner/ledger.hpp"

namespace kernelab {

Result result_of(const Record& record) {
    Result result{record.inputs,  record.status, record.metric("time_us"), std::nullopt, record.has_flag("finalist"),
                  record.revision};
    if (succeeded(record.status)) result.cost = result.time_us ? result.time_us : record.metric("instructions");
    return result;
}

Ledger::Ledger(RunWriter& writer, Progress& progress, std::function<void(Record&)> amend,
               std::function<void(const std::string&)> on_point)
    : writer_(writer), progress_(progress), amend_(std::move(amend)), on_point_(std::move(on_point)) {}

void Ledger::load(const std::filesystem::path& folder, bool retry) {
    retry_ = retry;
    const auto take = [this](const Record& record) {
        Result result = result_of(record);
        Result& known = stored_[record.id + record.device];
        if (result.revision < known.revision) return;
        if (known.inputs == result.inputs && known.cost) result.cost = known.cost;
        known = std::move(result);
    };
    for (const std::string& warning : for_each_record(folder, take)) tell(warning);
}

std::optional<Result> Ledger::reuse(const std::string& id, const std::string& device, const std::string& inputs) {
    if (on_point_) on_point_(id);
    const auto found = stored_.extract(id + device);
    if (found.empty()) return std::nullopt;
    const Result& result = found.mapped();
    const bool holds = result.inputs == inputs && (succeeded(result.status) || !retry_);
    if (const int64_t revision = result.revision + (holds ? 0 : 1); revision != 0) revisions_[found.key()] = revision;
    if (!holds) return std::nullopt;
    count(result.status);
    ++tally_.reused;
    progress_.advance(true);
    return result;
}

Result Ledger::store(Record record, bool again) {
    if (amend_) amend_(record);
    if (const auto found = revisions_.find(record.id + record.device); found != revisions_.end())
        record.revision = found->second;
    writer_.append(record);
    if (again) {
        --tally_.succeeded;
    } else {
        progress_.advance(false);
    }
    count(record.status);
    return result_of(record);
}

void Ledger::count(Status status) {
    ++(succeeded(status) ? tally_.succeeded : fails_run(status) ? tally_.failed : tally_.skipped);
}

}  // namespace kernelab
