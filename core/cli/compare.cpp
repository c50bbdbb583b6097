#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "record/comparison.hpp"
#include "record/metrics.hpp"
#include "record/run_folder.hpp"
#include "runner/console.hpp"

namespace kernelab {
namespace {

using Row = std::array<std::string, 7>;

double parse_percentage(const std::string& text) {
    const auto value = text.ends_with('%') ? parse_real(text.substr(0, text.size() - 1)) : std::nullopt;
    if (!value || !std::isfinite(*value) || *value < 0)
        throw Refusal(formatted("--fail-on-slower takes a percentage, such as 3%, not '{}'", text));
    return *value / 100;
}

StoredRun open_run(const std::string& folder) {
    StoredRun run = load_run(folder);
    for (const std::string& warning : run.warnings) tell(formatted("warning: {}: {}", folder, warning));
    if (run.warnings.empty() && run.manifest["complete"] != Json(true))
        tell(formatted("warning: {}: the run is unfinished", folder));
    return run;
}

std::string devices_of(const StoredRun& run) {
    std::set<std::string> names;
    for (const Record& record : run.records) names.insert(record.device);
    return join({names.begin(), names.end()}, " and ");
}

void check_metrics(const std::vector<std::string>& metrics, const StoredRun& run) {
    std::set<std::string> known;
    for (const Record& record : run.records)
        for (const Json::Member& metric : record.metrics.members())
            if (metric.first == "time_us" || describe_metric(metric.first).simulated) known.insert(metric.first);
    for (const std::string& metric : metrics) {
        if (known.contains(metric)) continue;
        throw Refusal(formatted("{} has no metric '{}' to compare{}", run.folder.string(), metric,
                                suggestion(metric, {known.begin(), known.end()})));
    }
}

/// For runs that share no point, where those of the first come first.
std::string first_of_each(const std::vector<PointComparison>& points) {
    const auto added = std::find_if(points.begin(), points.end(), [](const auto& point) { return point.after; });
    if (added == points.begin() || added == points.end()) return "";
    const Record &before = *points.front().before, &after = *added->after;
    return formatted(": one starts with {} {}, and the other with {} {}", before.experiment, before.label(),
                     after.experiment, after.label());
}

/// A comparison that compares nothing must not pass for one that found nothing.
void refuse_if_empty(const std::vector<PointComparison>& points) {
    if (std::none_of(points.begin(), points.end(), [](const auto& point) { return point.before && point.after; }))
        throw Refusal("the runs have no point in common" + first_of_each(points));
    const auto tells = [](const PointComparison& point) { return !point.differences.empty() || point.broke(); };
    if (std::none_of(points.begin(), points.end(), tells))
        throw Refusal("no point has a time, or the simulator's counters, in both runs");
}

const Record& either(const PointComparison& point) { return point.after != nullptr ? *point.after : *point.before; }

std::string status_of(const Record* record) { return record == nullptr ? "-" : std::string(to_string(record->status)); }

std::string figure(double value) {
    return std::abs(value) >= 1e4 ? formatted("{:.0f}", value) : formatted("{:.5g}", value);
}

/// A row for a changed status, for the time and for each counter that changed; at least one.
void add_rows(std::vector<Row>& rows, const PointComparison& point, bool name_device) {
    const size_t first = rows.size();
    if (point.differences.empty() || point.before->status != point.after->status)
        rows.push_back({"", "status", status_of(point.before), status_of(point.after)});
    for (const Difference& difference : point.differences) {
        const bool timed = difference.metric == "time_us";
        if (!timed && difference.change == Change::same) continue;
        rows.push_back({"", difference.metric, figure(difference.before), figure(difference.after),
                        formatted("{:.3f}", difference.ratio),
                        timed ? formatted("{:.3f} to {:.3f}", difference.low, difference.high) : "exact"});
    }
    if (rows.size() == first) rows.push_back({"", "counters", "", "", "1.000", "exact"});
    const Record& record = either(point);
    rows[first].front() = record.experiment + ": " + record.label() + (name_device ? " on " + record.device : "");
    rows[first].back() = point.verdict();
}

void print_table(const std::vector<PointComparison>& points) {
    const bool name_device = std::any_of(points.begin(), points.end(), [&](const PointComparison& point) {
        return either(point).device != either(points.front()).device;
    });
    std::vector<Row> rows = {{"point", "metric", "before", "after", "ratio", "interval", "verdict"}};
    for (const PointComparison& point : points) add_rows(rows, point, name_device);
    std::array<size_t, 6> widths{};
    for (const Row& row : rows)
        for (size_t at = 0; at < widths.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
    for (const Row& row : rows) {
        std::string line = formatted("{:<{}}  {:<{}}", row[0], widths[0], row[1], widths[1]);
        for (size_t at = 2; at < widths.size(); ++at) line += formatted("  {:>{}}", row[at], widths[at]);
        print(line + (row.back().empty() ? "" : "  ") + row.back() + "\n");
    }
}

Json to_json(const PointComparison& point) {
    const Record& record = either(point);
    Json json, metrics = Json::object();
    json.set("id", record.id).set("experiment", record.experiment).set("variant", record.variant);
    json.set("problem", record.problem).set("tune", record.tune).set("device", record.device);
    json.set("verdict", point.verdict());
    json.set("status_before", point.before != nullptr ? Json(status_of(point.before)) : Json());
    json.set("status_after", point.after != nullptr ? Json(status_of(point.after)) : Json());
    for (const Difference& difference : point.differences) {
        Json figures;
        figures.set("before", difference.before).set("after", difference.after).set("ratio", difference.ratio);
        metrics.set(difference.metric, figures.set("low", difference.low).set("high", difference.high));
    }
    return json.set("metrics", metrics);
}

std::string summary_of(const std::vector<PointComparison>& points) {
    std::map<std::string_view, size_t> counts;
    for (const PointComparison& point : points) ++counts[point.verdict()];
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [verdict, count] : counts) parts.push_back(formatted("{} {}", count, verdict));
    return counted(points.size(), "point") + ": " + join(parts, ", ");
}

int gate(const std::vector<PointComparison>& points, double limit, const StoredRun& after) {
    size_t worse = 0, broken = 0;
    for (const PointComparison& point : points) {
        worse += point.worse_by(limit) ? 1 : 0;
        broken += point.broke() ? 1 : 0;
    }
    if (worse > 0) tell(formatted("failed: {} got worse by {:g}% or more", counted(worse, "point"), 100 * limit));
    if (broken > 0) tell(formatted("failed: {} broke", counted(broken, "point")));
    const bool complete = after.manifest["complete"] == Json(true);
    if (!complete) tell(formatted("failed: {} is not a complete run", after.folder.string()));
    return worse + broken > 0 || !complete ? 1 : 0;
}

int compare(const Arguments& arguments) {
    const std::optional<std::string> percentage = arguments.get("--fail-on-slower");
    const double limit = percentage ? parse_percentage(*percentage) : 0;
    const StoredRun before = open_run(*arguments.get("BEFORE")), after = open_run(*arguments.get("AFTER"));
    if (devices_of(before) != devices_of(after))
        tell(formatted("note: the devices differ: {} before, {} after", devices_of(before), devices_of(after)));
    const std::vector<std::string> metrics = arguments.all("--metric");
    for (const StoredRun* run : {&before, &after}) check_metrics(metrics, *run);

    const std::vector<PointComparison> points = compare_records(before.records, after.records, metrics);
    refuse_if_empty(points);
    std::vector<PointComparison> shown = points;
    if (arguments.has("--changed")) {
        std::erase_if(shown, [](const PointComparison& point) {
            return (point.verdict() == "same" || point.verdict() == "not measured");
        });
    }
    if (arguments.has("--json")) {
        for (const PointComparison& point : shown) print(to_json(point).dump() + "\n");
    } else {
        if (!shown.empty()) print_table(shown);
        print(summary_of(points) + "\n");
    }
    return percentage ? gate(points, limit, after) : 0;
}

}  // namespace

Command compare_command() {
    return {"compare",
            "Say for each point whether it got faster, slower or stayed the same",
            {{.name = "BEFORE", .help = "a run's folder", .required = true},
             {.name = "AFTER", .help = "the run to judge against it", .required = true},
             {"--fail-on-slower", "PERCENT",
              "exit with 1 if a point is worse by this much, such as 3%, or broke, or if AFTER is unfinished"},
             {"--metric", "NAME", "compare only this: time_us, or a counter of the simulator", true},
             {"--changed", "", "leave out the points that did not change"},
             {"--json", "", "write a line of JSON for each point"}},
            {"kernelab compare results/before results/after", "kernelab compare main branch --fail-on-slower 3%"},
            compare};
}

}  // namespace kernelab
