#include "runner/reporting.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/installation.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "runner/console.hpp"

namespace kernelab {
namespace {

Json to_json(const Report& report) {
    Json options = Json::object();
    for (const auto& [key, value] : report.request.options) options.set(key, value);
    return Json()
        .set("plugin", report.request.plugin)
        .set("path", report.request.path)
        .set("options", options)
        .set("experiment", report.experiment);
}

ReportRequest request_from(const Json& json) {
    ReportRequest request{json["plugin"].text(), json["path"].text()};
    for (const auto& [key, value] : json["options"].members()) request.options.emplace_back(key, value.text());
    return request;
}

Descriptor memory_file(std::string_view contents) {
    Descriptor file(memfd_create("kernelab", MFD_CLOEXEC));
    if (!file || !write_all(file.get(), contents))
        throw StorageError("cannot pass a task to a reporter: " + last_system_error());
    lseek(file.get(), 0, SEEK_SET);
    return file;
}

SpawnOptions reporter_process(const Descriptor& task) {
    return {.command = {program_to_spawn(), "worker", "report"}, .input = task.get()};
}

std::string absolute_if_path(const std::string& plugin, const fs::path& base) {
    return plugin.find('/') == std::string::npos ? plugin : fs::absolute(base / plugin).lexically_normal().string();
}

Report from_flag(const std::string& flag) {
    const size_t equals = flag.find('=');
    const std::string path = equals == std::string::npos ? "" : flag.substr(equals + 1);
    if (flag.empty() || equals == 0) throw Refusal(formatted("--report {}: write NAME or NAME=PATH", flag));
    return {{absolute_if_path(flag.substr(0, equals), ""),
             path.empty() || path == "-" ? path : fs::absolute(path).string()}};
}

Report from_table(const Experiment& experiment, size_t index) {
    const Json& table = experiment.reports.items().at(index);
    Report report{{absolute_if_path(table["plugin"].text(), experiment.file.parent_path())},
                  experiment.name,
                  experiment.report_places.at(index)};
    for (const auto& [key, value] : table.members()) {
        if (key == "path") report.request.path = value.text();
        if (key != "path" && key != "plugin") report.request.options.emplace_back(key, value.display());
    }
    return report;
}

void apply_option(const std::string& flag, std::vector<Report>& reports) {
    const size_t equals = flag.find('='), dot = flag.rfind('.', equals);
    if (equals == std::string::npos || dot == std::string::npos)
        throw Refusal(formatted("--report-option {}: write NAME.KEY=VALUE", flag));
    const std::string plugin = absolute_if_path(flag.substr(0, dot), ""), key = flag.substr(dot + 1, equals - dot - 1);
    bool used = false;
    for (Report& report : reports) {
        if (report.request.plugin != plugin && reporter_name(report.request.plugin) != plugin) continue;
        std::erase_if(report.request.options, [&](const auto& option) { return option.first == key; });
        report.request.options.emplace_back(key, flag.substr(equals + 1));
        used = true;
    }
    if (!used)
        throw Refusal(
            formatted("--report-option {}: the reporter '{}' is not in use; add --report {}", flag, plugin, plugin));
}

/// Where each writes if it is given no path.
std::vector<std::string> check_in_child(const std::vector<Report>& reports) {
    Json requests;
    for (const Report& report : reports) requests.push(to_json(report));
    const Descriptor task = memory_file(Json().set("check", requests).dump());
    SpawnOptions options = reporter_process(task);
    options.errors = STDERR_FILENO;
    const CommandResult result = run_command(options);
    if (!result.exit.success()) throw Refusal("the process that loads the reporters " + result.exit.describe());
    // Its answer is the last line, whatever a plugin has printed on being loaded.
    const Json answer = Json::parse(split(result.output, '\n').back());
    if (answer.has("refusal")) {
        const std::string& place = reports.at(answer["paths"].items().size()).place;
        throw Refusal(place + (place.empty() ? "" : ": ") + answer["refusal"].text());
    }
    return answer["paths"].texts();
}

int check_reporters(const Json& requests) {
    Json answer, paths;
    try {
        for (const Json& request : requests.items()) paths.push(check_reporter(request_from(request)).default_path);
    } catch (const Refusal& refusal) {
        answer.set("refusal", refusal.what());
    }
    std::fflush(stdout);
    print("\n" + answer.set("paths", paths).dump());
    return 0;
}

void keep_only(StoredRun& run, const Json& task) {
    if (const std::string& name = task["experiment"].text(); !name.empty()) {
        std::erase_if(run.records, [&](const Record& record) { return record.experiment != name; });
        Json::Array experiments = run.manifest["experiments"].items();
        std::erase_if(experiments, [&](const Json& experiment) { return experiment["name"].text() != name; });
        run.manifest.set("experiments", experiments);
    }
    if (!task.has("ids")) return;
    const std::vector<std::string> list = task["ids"].texts();
    const std::set<std::string> ids(list.begin(), list.end());
    std::erase_if(run.records, [&](const Record& record) { return !ids.contains(record.id); });
}

}  // namespace

std::vector<Report> choose_reports(const ReportFlags& flags, const std::vector<Experiment>& experiments,
                                   const std::vector<std::string>& defaults) {
    std::vector<Report> reports;
    for (const std::string& flag : flags.reports) reports.push_back(from_flag(flag));
    for (const Experiment& experiment : experiments)
        for (size_t index = 0; index < experiment.report_places.size(); ++index)
            reports.push_back(from_table(experiment, index));
    const size_t asked_for = reports.size();
    for (const std::string& name : defaults) reports.push_back({{name}});
    for (const std::string& option : flags.options) apply_option(option, reports);
    if (reports.empty()) return reports;

    const std::vector<std::string> default_paths = check_in_child(reports);
    std::vector<Report> chosen;
    std::optional<size_t> has_output;
    for (size_t index = 0; index < reports.size(); ++index) {
        ReportRequest& request = reports[index].request;
        if (request.path.empty() && default_paths.at(index) == "-") request.path = "-";
        const auto same = [&](const Report& other) {
            return other.request.plugin == request.plugin && other.request.path == request.path;
        };
        if (index >= asked_for && std::any_of(chosen.begin(), chosen.end(), same)) continue;
        if (request.path == "-" && has_output) {
            if (index < flags.reports.size())
                throw Refusal(formatted("the reporters {} and {} would both write to standard output; give one a path",
                                        reports[*has_output].request.plugin, request.plugin));
            // One reporter may take the experiments in turn.
            if (*has_output < flags.reports.size() || !same(reports[*has_output])) continue;
        }
        if (request.path == "-" && !has_output) has_output = index;
        chosen.push_back(reports[index]);
    }
    return chosen;
}

void refuse_to_replace(const std::vector<Report>& reports, const std::vector<fs::path>& inputs) {
    for (const Report& report : reports) {
        const fs::path path = report.request.path;
        if (!path.is_absolute() || path.extension() == ".h" || path.extension() == ".hpp") continue;
        std::error_code ignored;
        for (const fs::path& input : inputs)
            if (fs::equivalent(path, input, ignored))
                throw Refusal(formatted("the {} report would replace {}, which the run reads; give it another path",
                                        reporter_name(report.request.plugin), input.string()));
    }
}

bool run_reports(const std::vector<Report>& reports, const fs::path& folder,
                 const std::optional<std::vector<std::string>>& ids) {
    bool all_well = true;
    const auto wait_for = [&](Child& child, const Report& report) {
        const Exit exit = child.wait();
        // A reader that closes the pipe, as head does, has had what it wanted.
        if (exit.success() || (exit.signal == SIGPIPE && report.request.path == "-")) return;
        all_well = false;
        // With status 3, it has said why itself.
        if (exit.code != 3) tell(formatted("kernelab: the reporter {} {}", report.request.plugin, exit.describe()));
    };
    const auto start = [&](Report report) {
        std::string& path = report.request.path;
        if (!path.empty() && path != "-") path = fs::absolute(folder / path).string();
        Json task = to_json(report).set("folder", folder.string());
        if (ids) task.set("ids", Json::array_of(*ids));
        const Descriptor input = memory_file(task.dump());
        SpawnOptions options = reporter_process(input);
        if (path != "-") options.output = STDERR_FILENO;
        return std::make_unique<Child>(options);
    };
    // Those that write files run alongside those that take turns on standard output.
    std::vector<std::pair<std::unique_ptr<Child>, const Report*>> writing;
    for (const Report& report : reports)
        if (report.request.path != "-") writing.emplace_back(start(report), &report);
    for (const Report& report : reports)
        if (report.request.path == "-") wait_for(*start(report), report);
    for (const auto& [child, report] : writing) wait_for(*child, *report);
    return all_well;
}

int reporter_main() {
    const Json task = Json::parse(read_file("/proc/self/fd/0"));
    if (task.has("check")) return check_reporters(task["check"]);
    StoredRun run = load_run(task["folder"].text());
    keep_only(run, task);
    run_reporter(request_from(task), run);
    return 0;
}

}  // namespace kernelab
