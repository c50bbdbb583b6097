#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "cli/profiler_logs.hpp"
#include "cli/run_options.hpp"
#include "jit/toolkit.hpp"
#include "runner/interrupt.hpp"

namespace kernelab {
namespace {

const std::vector<std::string> tools = {"ncu", "memcheck", "racecheck", "initcheck", "synccheck"};

constexpr const char* default_metrics =
    "gpu__time_duration.sum,sm__throughput.avg.pct_of_peak_sustained_elapsed,dram__throughput.avg.pct_of_peak_"
    "sustained_elapsed,"
    "sm__warps_active.avg.pct_of_peak_sustained_active,l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum,"
    "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum,l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum";

/// What goes before the device's worker on its command line.
std::vector<std::string> tool_command(const std::string& tool, const Arguments& arguments, const fs::path& log) {
    const std::string name = tool == "ncu" ? tool : "compute-sanitizer";
    const auto program = find_toolkit_program(name);
    if (!program) throw Refusal(formatted("{} is neither in the CUDA toolkit nor on PATH", name));
    const std::vector<std::string> extra = arguments.all(trailing_words);
    const auto gives = [&](std::string_view option) {
        return std::any_of(extra.begin(), extra.end(),
                           [&](const std::string& word) { return word.starts_with(option); });
    };

    // Both tools put a process's id in place of %p, and a worker is started anew after each fault.
    std::vector<std::string> command = {program->string(), "--log-file", (log / "%p.log").string()};
    if (tool != "ncu") {
        if (arguments.has("--metrics")) throw Refusal("--metrics goes with --tool ncu");
        command.insert(command.end(), {"--tool", tool});
        // Our kernels that fill and check buffers have one of these in their names. initcheck must see their writes.
        if (tool != "initcheck")
            command.insert(command.end(),
                           {"--kernel-name-exclude", "kns=P5Tally", "--kernel-name-exclude", "kns=13fill_elements"});
    } else {
        command.insert(command.end(),
                       {"--profile-from-start", "off", "--csv", "--page", "raw", "--print-units", "base"});
        if (!gives("--clock-control")) command.insert(command.end(), {"--clock-control", "none"});
        if (arguments.has("--metrics") || !(gives("--set") || gives("--section") || gives("--metrics")))
            command.insert(
                command.end(),
                {"--metrics", arguments.has("--metrics") ? join(arguments.all("--metrics"), ",") : default_metrics});
    }
    command.insert(command.end(), extra.begin(), extra.end());
    return command;
}

/// The tool's log files, and how much of each has been read.
class Logs {
  public:
    explicit Logs(fs::path folder) : folder_(std::move(folder)) {}

    std::string read_new() {
        std::string text;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
            const std::string contents = read_file(entry.path());
            text += contents.substr(std::min(std::exchange(read_[entry.path()], contents.size()), contents.size()));
        }
        all_ += text;
        return text;
    }
    const std::string& all() const { return all_; }

  private:
    fs::path folder_;
    std::map<fs::path, size_t> read_;
    std::string all_;
};

/// Nsight Compute reports launches in order and does not know our points, so they are matched by counting.
void add_counters(std::vector<Record>& records, const std::string& log) {
    const std::vector<Json> launches = parse_ncu_log(log);
    std::erase_if(records, [](const Record& record) { return !(record.metric("launches") >= 0); });
    size_t expected = 0;
    for (const Record& record : records) expected += static_cast<size_t>(*record.metric("launches"));
    if (launches.empty() || (records.size() > 1 && expected != launches.size()))
        throw Error(formatted("Nsight Compute reported {} launches, where {} were made:\n{}", launches.size(), expected,
                              log.substr(0, 2000)));
    std::span<const Json> rest = launches;
    for (Record& record : records) {
        const size_t count = records.size() == 1 ? rest.size() : static_cast<size_t>(*record.metric("launches"));
        const Json counters = combine_launches(rest.first(count));
        for (const auto& [name, value] : counters.members()) record.metrics.set(name, value);
        record.metrics.set("launches", count);
        rest = rest.subspan(count);
    }
}

int profile(const Arguments& arguments) {
    const std::string tool = arguments.get("--tool").value_or("ncu");
    if (std::count(tools.begin(), tools.end(), tool) == 0)
        throw Refusal(formatted("--tool {}: there is no such tool{}", tool, suggestion(tool, tools)));
    RunRequest request = read_run_request(arguments);
    request.job.trial.timed = false;
    request.job.trial.profiled = tool == "ncu";
    // A library's launches cannot be counted beforehand.
    request.selection.baselines = tool != "ncu" || !arguments.has("--every-point");
    const std::string device = arguments.get("--device").value_or("gpu");
    if (device != "gpu" && !parse_integer(device))
        throw Refusal(
            "profile runs on one GPU; for the simulator's counters and checks, use run --device sim --explain");

    const TempFolder log_folder;
    Logs logs(log_folder.path());
    std::vector<Record> records;
    request.amend = [&](Record& record) {
        record.flags.emplace_back("profiled");
        if (const std::string errors = tool == "ncu" ? "" : sanitizer_errors(logs.read_new()); !errors.empty()) {
            record.status = Status::fault;
            record.message = formatted("{}: {}", tool, errors);
        }
        records.push_back(record);
    };
    Crew crew(device, arguments.integer("--jobs", 1), tool_command(tool, arguments, log_folder.path()));
    SourceStore sources;
    Run run(request, crew, sources);
    if (run.point_count() != 1U && !arguments.has("--every-point"))
        throw Refusal(formatted(
            "profile takes one point, and this is {}; choose it with --variant and --set, or give --every-point",
            run.point_count() ? std::to_string(*run.point_count()) : "many"));
    const std::vector<Report> reports = choose_reports(read_report_flags(arguments), {}, {"table"});
    refuse_to_replace(reports, run.input_files());

    catch_interrupts();
    const RunTally tally = run.execute();
    if (Worker* worker = crew.stations.front().running()) worker->stop();
    const std::string late_errors = sanitizer_errors(logs.read_new());
    write_file_atomically(run.folder() / (tool + ".log"), logs.all());
    if (interruption() != 0) return 128 + interruption();
    if (tool == "ncu" && tally.succeeded > 0) {
        add_counters(records, logs.all());
        RunWriter writer(run.folder(), std::nullopt, true);
        for (const Record& record : records) writer.append(record);
    }
    if (!run_reports(reports, run.folder())) return 3;
    tell(
        formatted("The run is in {}, with the tool's own output in {}.log.", shell_quote(run.folder().string()), tool));
    if (tool != "ncu" && !late_errors.empty()) throw Error(formatted("{} reported at the end: {}", tool, late_errors));
    return tally.failed > 0 || tally.succeeded == 0 ? 1 : 0;
}

}  // namespace

Command profile_command() {
    return {
        .name = "profile",
        .summary = "Run one point under Nsight Compute or compute-sanitizer",
        .options = joined({point_options(),
                           {{"--tool", "ncu|memcheck|racecheck|initcheck|synccheck", "default: ncu"},
                            {"--metrics", "NAME[,NAME]", "Nsight Compute's counters, which come back as metrics", true},
                            {"--every-point", "", "all the points, one after another"},
                            {"--device", "N", "which GPU; default: the first"},
                            {"--out", "DIR", "the run's folder; default: a new one under results/"}},
                           report_options(),
                           {jobs_option(), {trailing_words, "TOOL OPTIONS", "passed on to the tool", true}}}),
        .examples = {"kernelab profile saxpy.toml --set n=2**26 --set BLOCK=256",
                     "kernelab profile saxpy.toml --quick --every-point --tool racecheck",
                     "kernelab profile saxpy.toml --set n=2**26 --set BLOCK=256 -- --set full -o saxpy"},
        .run = profile};
}

}  // namespace kernelab
