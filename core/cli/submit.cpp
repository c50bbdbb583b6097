#include <algorithm>

#include "base/hash.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"
#include "cli/run_options.hpp"
#include "cluster/scripts.hpp"
#include "cluster/slurm.hpp"
#include "cluster/snapshot.hpp"
#include "cluster/waiting.hpp"
#include "device/occupancy.hpp"
#include "record/run_files.hpp"

namespace kernelab {
namespace {

using Words = std::vector<std::string>;

/// Never "auto": a task that finds no GPU must fail, not fill the run with the simulator's records.
std::string read_device(const Arguments& arguments) {
    std::string device = to_lower(arguments.get("--device").value_or("gpu"));
    const Words words = split(device, ',');
    if (device == "auto") return "gpu";
    if (device == "gpu" || device == "all" ||
        std::all_of(words.begin(), words.end(), [](const auto& w) { return w == "sim"; }) ||
        std::all_of(words.begin(), words.end(), [](const auto& word) { return parse_integer(word) >= 0; }))
        return device;
    throw Refusal(formatted("--device {}: give gpu, sim, all, or GPU numbers such as 0,1", device));
}

int gpus_to_ask_for(const std::string& device, const Words& sbatch_options) {
    const Words requests = {"--gres", "--gpus", "-G", "--gpus-per-node", "--gpus-per-task", "--gpus-per-socket"};
    if (device.starts_with("sim") || find_option(sbatch_options, requests)) return 0;
    int64_t highest = 0;
    for (const std::string& word : split(device, ',')) highest = std::max(highest, parse_integer(word).value_or(0));
    return static_cast<int>(std::min<int64_t>(highest, 1023) + 1);
}

Words read_sbatch_options(const Arguments& arguments) {
    Words options = arguments.all(trailing_words);
    if (find_option(options, {"--array", "-a"}))
        throw Refusal("submit sets sbatch's --array itself, from --shards and --max-running");
    if (const auto name = find_option(options, {"--chdir", "-D", "--wrap", "--wait", "-W", "--clusters", "-M"}))
        throw Refusal(formatted("sbatch's {} cannot be used with submit, which would lose track of its jobs", *name));
    return options;
}

/// These options as they were given, for the jobs' commands.
Words passed_on(const Arguments& arguments, const std::vector<Option>& options) {
    Words words;
    for (const Option& option : options) {
        if (option.value.empty() && arguments.has(option.name)) words.push_back(option.name);
        if (option.value.empty()) continue;
        for (const std::string& value : arguments.all(option.name)) words.push_back(option.name + "=" + value);
    }
    return words;
}

std::vector<Option> sweep_options() {
    return joined({point_options(), search_options(), {{"--no-timing", "", "only check the results"}}});
}

Submission plan(const Arguments& arguments, const RunRequest& request, const Snapshot& snapshot,
                const std::string& name) {
    const std::string device = read_device(arguments);
    std::vector<Option> options = joined({sweep_options(), {jobs_option()}});
    std::erase_if(options, [](const Option& option) { return option.name == "CONFIG" || option.name == "--all"; });
    Words settings = passed_on(arguments, options);
    settings.push_back("--device=" + device);

    Submission submission{.name = plain_name(name),
                          .shards = request.selection.shard->count,
                          .max_running = arguments.integer("--max-running", 1),
                          .report_options = passed_on(arguments, report_options()),
                          .sbatch_options = read_sbatch_options(arguments)};
    submission.gpus = gpus_to_ask_for(device, submission.sbatch_options);
    // By default the same command leads to the same folder, so that it runs only what is missing.
    const std::string hash = Hasher().add(snapshot.hash()).add(shell_command(settings)).add(submission.shards).hex();
    const fs::path folder = request.out.value_or(fs::path("results") / (submission.name + "-" + hash.substr(0, 8)));
    submission.folder = (fs::weakly_canonical(fs::absolute(folder)) / "").parent_path();
    if (submission.folder.string().find_first_of("\\\n") != std::string::npos)
        throw Refusal(
            "Slurm cannot write logs to a folder whose path has a backslash or a line break; choose another --out");

    Words& command = submission.run_command = {program_path().string(), "run"};
    for (const fs::path& config : request.job.configs)
        command.push_back(snapshot.copy_of(config, submission.job_folder()).string());
    command.insert(command.end(), settings.begin(), settings.end());
    command.insert(command.end(), {"--out", submission.folder.string(), "--resume"});
    return submission;
}

RunRequest read_request(Arguments arguments) {
    // What is refused for one shard is refused for all.
    arguments.add("--shard", formatted("1/{}", *arguments.integer("--shards", 1)));
    arguments.integer("--jobs", 1);
    RunRequest request = read_run_request(arguments);
    request.job.quick = request.job.quick || read_device(arguments).starts_with("sim");
    return request;
}

int run_on_slurm(const Arguments& arguments) {
    const RunRequest request = read_request(arguments);
    SourceStore sources;
    const std::vector<Experiment> experiments = load_experiments(request.job, sources);
    check_variant_names(experiments, request.selection);
    Selection whole = request.selection;
    whole.shard.reset();
    const std::optional<uint64_t> point_count = count_points(experiments, Target(*typical_device(80)), whole);
    std::vector<Report> reports = choose_reports(read_report_flags(arguments), experiments, {"table", "html"});

    const Snapshot snapshot(request.job, sources);
    refuse_to_replace(reports, snapshot.input_files());
    const Submission submission =
        plan(arguments, request, snapshot, experiments.size() == 1 ? experiments.front().name : "run");
    if (!request.resume && differs_from_stored(submission)) {
        throw Refusal(
            formatted("{} holds a run that was not submitted with these sources, options and shards; add --resume to "
                      "measure what has changed, or choose another --out",
                      submission.folder.string()));
    }
    if (const auto& files = snapshot.left_in_place(); !files.empty()) {
        tell(
            formatted("Warning: {}{} is named by an absolute path, so it is not copied and later edits reach the jobs.",
                      files.begin()->string(),
                      files.size() > 1 ? formatted(", like {},", counted(files.size() - 1, "other file")) : ""));
    }
    if (arguments.has("--dry-run")) {
        print(describe(submission));
        return 0;
    }
    snapshot.write(submission.job_folder());
    submit(submission);
    tell(formatted("The run is in {}.", shell_quote(submission.folder.string())));
    if (!arguments.has("--wait")) return 0;

    const std::optional<int> status = wait_for_jobs(submission, point_count);
    if (!status) return 1;
    if (*status > 1)
        tell(formatted("kernelab: the last job failed; see {}", (submission.job_folder() / "finish.log").string()));
    // What the last job wrote to standard output went to its log.
    std::erase_if(reports, [](const Report& report) { return report.request.path != "-"; });
    return run_reports(reports, submission.folder) ? *status : 3;
}

}  // namespace

Command submit_command() {
    return {.name = "submit",
            .summary = "Run a sweep as a Slurm job array; the same command again runs only what is missing",
            .options =
                joined({sweep_options(),
                        {{"--shards", "N", "how many tasks share the points", false, true},
                         {"--max-running", "N", "how many of them may run at once"},
                         {"--device", "gpu|sim|all|0,1", "what each task runs on; default: gpu"},
                         {"--out", "DIR", "the run's folder, which every node must see; default: under results/"},
                         {"--resume", "", "go on in --out although sources or options have changed"},
                         {"--dry-run", "", "print the scripts, and neither store nor submit anything"},
                         {"--wait", "", "show progress until the jobs end; Ctrl-C leaves them running"}},
                        report_options(),
                        {jobs_option(), {trailing_words, "SBATCH OPTIONS", "passed to sbatch for every job", true}}}),
            .examples = {"kernelab submit sweep.toml --shards 8 --wait -- --partition=gpu --cpus-per-task=16 --time=30",
                         "kernelab submit sweep.toml --shards 8 --dry-run"},
            .run = run_on_slurm};
}

}  // namespace kernelab
