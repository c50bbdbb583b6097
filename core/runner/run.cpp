#include "runner/run.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <tuple>

#include "base/hash.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"
#include "cuda/open.hpp"
#include "device/peaks.hpp"
#include "jit/toolkit.hpp"
#include "runner/campaign.hpp"
#include "runner/interrupt.hpp"

namespace kernelab {
namespace {

constexpr size_t planning_window = 1024;
/// Counters by source line are many times the size of the rest of a record.
constexpr uint64_t most_points_with_lines = 500;

std::string utc_now() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    gmtime_r(&now, &parts);
    return formatted("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                     parts.tm_hour, parts.tm_min, parts.tm_sec);
}

std::string host_name() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

Json describe(const Experiment& experiment, const fs::path& root) {
    Json json, variants;
    for (const Variant& variant : experiment.variants) variants.push(variant.name);
    json.set("name", experiment.name)
        .set("description", experiment.description)
        .set("config", experiment.file.lexically_relative(root).string());
    return json.set("seed", experiment.seed)
        .set("variants", variants)
        .set("claims", experiment.claims)
        .set("reports", experiment.reports);
}

std::string choice_of_points(const RunRequest& request) {
    const auto& [job, selection] = std::tie(request.job, request.selection);
    return Json(Json::Array{Json::array_of(job.assignments), job.quick, job.seed.value_or(-1), job.trial.timed,
                            Json::array_of(selection.variants), static_cast<int>(selection.strategy),
                            selection.evaluations.value_or(0)})
        .dump();
}

}  // namespace

Run::Run(RunRequest request, Crew& crew, SourceStore& sources)
    : request_(std::move(request)), crew_(crew), sources_(sources), started_(utc_now()) {
    Job& job = request_.job;
    job.quick = job.quick || crew.simulated();
    job.trial.scratch = crew.scratch.path();
    experiments_ = load_experiments(job, sources);
    check_variant_names(experiments_, request_.selection);
    job.cache = usable_cache_folder(crew.scratch.path());
    compiler_.emplace(sources, job.cache);

    for (const Station& station : crew.stations) {
        if (std::any_of(targets_.begin(), targets_.end(),
                        [&](const Target& t) { return t.info.name == station.info().name; }))
            continue;
        const auto count = count_points(experiments_, targets_.emplace_back(station.info()), request_.selection);
        point_count_ = count && point_count_ ? std::optional(*count + *point_count_) : std::nullopt;
    }
    for (const Experiment& experiment : experiments_)
        data_files_.merge(read_experiment_files(experiment, targets_.front(), sources, *compiler_));
}

std::vector<fs::path> Run::input_files() const {
    std::vector<fs::path> files = sources_.paths();
    files.insert(files.end(), data_files_.begin(), data_files_.end());
    return files;
}

RunTally Run::execute() {
    folder_ = request_.out ? *request_.out
                           : make_run_folder("results", experiments_.size() == 1 ? experiments_.front().name : "run");
    const bool resumes_whole_run = request_.resume && !request_.selection.shard;
    if (resumes_whole_run)
        for (const std::string& warning : shard_warnings(folder_)) tell(formatted("Going on where {}.", warning));
    RunWriter writer(folder_, request_.selection.shard, request_.resume);
    request_.job.trial.folder = fs::absolute(folder_);
    for (const fs::path& file : data_files_) data_.pin(file);
    PinnedFiles& pinned = request_.job.trial.files = data_;
    for (const fs::path& path : sources_.paths())
        if (const std::string* contents = sources_.read(path)) pinned.pin(path, *contents);
    write_manifest(writer, false);

    const auto amend = [this](Record& record) {
        if (!request_.explain) record.findings.clear();
        if (!request_.explain && point_count_.value_or(UINT64_MAX) > most_points_with_lines) record.lines = {};
        if (request_.amend) request_.amend(record);
    };
    Progress progress(point_count_);
    Ledger ledger(writer, progress, amend, request_.on_point);
    if (request_.resume) ledger.load(folder_, request_.retry);
    work(ledger);
    write_manifest(writer, interruption() == 0);
    if (resumes_whole_run && interruption() == 0 && ledger.unclaimed() > 0) {
        tell(formatted(
            "Warning: the run also holds {} that this command lacks. Reports show them as they were measured.",
            counted(ledger.unclaimed(), "point")));
    }
    return ledger.tally();
}

void Run::work(Ledger& ledger) try {
    const Briefing briefing{crew_.next_job_number(), request_.job, sources_};
    CompilePool pool(crew_, briefing, *compiler_);
    // Under a time budget, a point that is planned is spent.
    const size_t window = request_.selection.seconds ? 2 * crew_.jobs : planning_window;
    const Theatre theatre{experiments_, request_.selection, briefing, pool, ledger, window};

    std::list<Campaign> campaigns;
    for (const Target& target : targets_) {
        std::vector<Station*> stations;
        for (Station& station : crew_.stations)
            if (station.info().name == target.info.name) stations.push_back(&station);
        campaigns.emplace_back(theatre, stations, target, NeedsPlanner(target, sources_, *compiler_, data_));
        if (target.info.simulated || !request_.job.trial.timed) continue;
        const CompileRequest timing = timing_kernels(target.info);
        pool.request({compiler_->key(timing), timing}, {}, true, MeasureSpec().compile_timeout);
    }

    ledger.progress().set_activity("compiling");
    while (interruption() == 0) {
        bool again = false;
        for (Campaign& campaign : campaigns) again |= campaign.pump();
        if (std::all_of(campaigns.begin(), campaigns.end(), [](const Campaign& c) { return c.finished(); })) return;
        pool.pump();
        ledger.progress().show();

        std::vector<Worker*> busy;
        pool.add_busy_workers(busy);
        for (const Campaign& campaign : campaigns) campaign.add_busy_workers(busy);
        for (Worker* worker : wait_for_workers(busy, again ? 0 : 50)) {
            if (pool.on_message(worker)) continue;
            for (Campaign& campaign : campaigns)
                if (campaign.on_message(worker)) break;
        }
    }
    crew_.kill_all();
} catch (const Error&) {
    // Under --watch the crew goes on, and the next pass must not get the answers to this one's tasks.
    for (Station& station : crew_.stations) station.dismiss();
    throw;
}

void Run::write_manifest(RunWriter& writer, bool complete) {
    std::vector<std::pair<fs::path, std::string>> files;
    for (const fs::path& path : sources_.paths())
        if (const std::string* contents = sources_.read(path)) files.emplace_back(path, *contents);
    const auto [stored, root] = writer.store_sources(files);

    Json manifest, devices, data_files = Json::object(), experiments;
    for (const Station& station : crew_.stations) devices.push(describe_with_peaks(station.info()));
    for (const auto& [path, hash] : data_.all()) data_files.set(path.lexically_relative(root).string(), hash);
    for (const Experiment& experiment : experiments_) experiments.push(describe(experiment, root));
    manifest.set("format", record_format).set("version", program_version()).set("started", started_);
    manifest.set("command", Json::array_of(request_.command)).set("host", host_name()).set("complete", complete);
    manifest.set("toolkit", Json().set("version", toolkit().version).set("nvrtc", toolkit().nvrtc.string()));
    manifest.set("devices", devices)
        .set("sources", stored.string())
        .set("data_files", data_files)
        .set("experiments", experiments);
    // Taken at the start, since a shard may read further files for its own points.
    if (job_hash_.empty())
        job_hash_ = Hasher().add(stored.string()).add(data_files.dump()).add(choice_of_points(request_)).hex();
    manifest.set("job", job_hash_);
    writer.write_manifest(manifest);
}

}  // namespace kernelab
