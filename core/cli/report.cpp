#include "base/error.hpp"
#include "base/format.hpp"
#include "cli/run_options.hpp"
#include "runner/console.hpp"

namespace kernelab {
namespace {

/// With several runs, a plain path would be left holding only the last.
void refuse_shared_files(const std::vector<Report>& reports) {
    for (const Report& report : reports) {
        const std::string& path = report.request.path;
        if (path.empty() || path == "-" || path.find("{run}") != std::string::npos) continue;
        if (!check_reporter(report.request).appends)
            throw Refusal(
                formatted("each run would replace {}; put {{run}} in the path, or leave the path out to write into "
                          "each run's folder",
                          path));
    }
}

int report(const Arguments& arguments) {
    const std::vector<std::string> folders = arguments.all("RUN");
    const ReportFlags flags = read_report_flags(arguments);
    const std::vector<Report> reports = choose_reports(
        flags, {}, flags.reports.empty() ? std::vector<std::string>{"table"} : std::vector<std::string>{});
    if (folders.size() > 1) refuse_shared_files(reports);
    // A folder that is not a run is refused before anything is written.
    for (const std::string& folder : folders) load_run(folder);

    bool all_well = true;
    for (const std::string& folder : folders) {
        const bool reported = run_reports(reports, folder);
        all_well = all_well && reported;
        for (const Report& done : reports)
            if (reported && done.request.path.empty())
                tell(formatted("The {} report is in {}.", reporter_name(done.request.plugin), folder));
    }
    return all_well ? 0 : 3;
}

}  // namespace

Command report_command() {
    return {.name = "report",
            .summary = "Hand stored runs to reporters; by default, print their tables",
            .options = joined({{{"RUN", "", "a run's folder", true, true}}, report_options()}),
            .examples = {"kernelab report results/sweep", "kernelab report results/sweep --report markdown=-",
                         "kernelab report results/sweep --report best=tuned.hpp",
                         "kernelab report results/* --report sqlite=history.db --report 'csv={run}.csv'"},
            .run = report};
}

}  // namespace kernelab
