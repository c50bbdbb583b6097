#include "plugin/ranking.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace kernelab {
namespace {

/// Zero if the record has no usable value of the metric.
double positive_metric(const Record& record, std::string_view name) {
    const Json& value = record.metrics[name];
    return value.is_number() && value.number() > 0 ? value.number() : 0;
}

double time_of(const Record& record) { return succeeded(record.status) ? positive_metric(record, "time_us") : 0; }

double speed_ratio(const Record& point, const Record& baseline) {
    for (const char* rate : {"gflop_per_s", "gb_per_s"}) {
        const double ours = positive_metric(point, rate);
        const double theirs = positive_metric(baseline, rate);
        if (ours > 0 && theirs > 0) return ours / theirs;
    }
    return time_of(baseline) / time_of(point);
}

bool is_simulator(const Json& manifest, const std::string& device) {
    const Json::Array& devices = manifest["devices"].items();
    return std::any_of(devices.begin(), devices.end(), [&](const Json& known) {
        return known["name"] == Json(device) && known["simulated"] == Json(true);
    });
}

std::vector<Contest> form_contests(const StoredRun& run) {
    std::vector<Contest> contests;
    std::unordered_map<std::string, size_t> places;
    for (size_t index = 0; index < run.records.size(); ++index) {
        const Record& record = run.records[index];
        const std::string key = Json(Json::Array{record.experiment, record.device, record.problem}).dump();
        const size_t place = places.try_emplace(key, contests.size()).first->second;
        if (place == contests.size()) contests.push_back({.simulated = is_simulator(run.manifest, record.device)});
        contests[place].points.push_back(index);
    }
    return contests;
}

/// The points that compete, best first.
std::vector<size_t> finishing_order(const Contest& contest, const std::vector<Record>& records) {
    std::vector<std::pair<double, size_t>> timed;
    for (const size_t index : contest.points)
        if (time_of(records[index]) > 0 && !records[index].has_flag("baseline"))
            timed.emplace_back(time_of(records[index]), index);
    std::sort(timed.begin(), timed.end());

    std::vector<size_t> order(timed.size());
    std::transform(timed.begin(), timed.end(), order.begin(), [](const auto& entry) { return entry.second; });
    // Finalists were measured side by side on a quiet machine. An earlier, luckier time does not beat that.
    const auto winner =
        std::find_if(order.begin(), order.end(), [&](size_t index) { return records[index].has_flag("finalist"); });
    if (winner != order.end()) std::rotate(order.begin(), winner, winner + 1);
    return order;
}

void judge(Contest& contest, const std::vector<Record>& records, std::vector<Standing>& standings) {
    std::map<std::string_view, size_t> variants;
    int64_t rank = 0;
    for (const size_t index : finishing_order(contest, records)) {
        standings[index].rank = ++rank;
        standings[index].best_of_variant = variants.try_emplace(records[index].variant, index).second;
    }

    const auto baseline = std::find_if(contest.points.begin(), contest.points.end(), [&](size_t index) {
        return time_of(records[index]) > 0 && records[index].has_flag("baseline");
    });
    if (baseline == contest.points.end()) return;
    contest.baseline = *baseline;
    for (const size_t index : contest.points)
        if (time_of(records[index]) > 0) standings[index].vs_baseline = speed_ratio(records[index], records[*baseline]);
}

}  // namespace

Ranking rank_points(const StoredRun& run) {
    Ranking ranking{form_contests(run), std::vector<Standing>(run.records.size())};
    for (Contest& contest : ranking.contests)
        if (!contest.simulated) judge(contest, run.records, ranking.points);
    return ranking;
}

}  // namespace kernelab
