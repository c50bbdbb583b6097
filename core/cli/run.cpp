#include <algorithm>

#include "base/text.hpp"
#include "cli/explain.hpp"
#include "cli/run_options.hpp"
#include "cli/watch.hpp"
#include "record/claims.hpp"
#include "runner/interrupt.hpp"

namespace kernelab {
namespace {

/// The reporters would take over a second for more, which is too long after Ctrl-C.
constexpr uint64_t most_points_reported_at_once = 5000;

bool a_claim_fails(const fs::path& folder) {
    bool fails = false;
    for (const ClaimResult& claim : judge_claims(load_run(folder))) {
        if (claim.verdict != Verdict::does_not_hold) continue;
        tell(formatted("kernelab: a claim of {} does not hold: {}", claim.experiment, claim.says));
        fails = true;
    }
    return fails;
}

int run(const Arguments& arguments) {
    RunRequest request = read_run_request(arguments);
    Crew crew(arguments.get("--device").value_or("auto"), arguments.integer("--jobs", 1));
    if (arguments.has("--watch")) return watch(request, read_report_flags(arguments), crew);

    std::function<void(Record&)> explanation;
    request.amend = [&](Record& record) {
        if (explanation) explanation(record);
    };
    SourceStore sources;
    Run run(request, crew, sources);
    // A shard is a part of a run, and the whole is reported once it is there.
    const bool sharded = request.selection.shard.has_value();
    const std::vector<Report> reports =
        sharded ? choose_reports(read_report_flags(arguments), {}, {})
                : choose_reports(read_report_flags(arguments), run.experiments(), {"table", "html"});
    refuse_to_replace(reports, run.input_files());
    if (request.explain && !crew.simulated()) explanation = explain_by_simulation(request, crew.jobs);

    catch_interrupts();
    const RunTally tally = run.execute();
    crew.kill_all();
    const std::string folder = shell_quote(run.folder().string());
    const uint64_t finished = tally.succeeded + tally.skipped + tally.failed;
    const bool too_slow = interruption() != 0 && finished > most_points_reported_at_once;
    if (too_slow)
        tell(formatted("{} have finished: {} ran, {} skipped, {} failed. To see them: kernelab report {}",
                       counted(finished, "point"), tally.succeeded, tally.skipped, tally.failed, folder));
    const bool reported = too_slow || run_reports(reports, run.folder());

    if (interruption() != 0) {
        tell(formatted("Interrupted. To go on, add --out {} --resume to the same command.", folder));
        return 128 + interruption();
    }
    tell(formatted(
        "The run is in {}{}.", folder,
        tally.reused > 0 ? formatted(", where {} had been done already", counted(tally.reused, "point")) : ""));
    if (!reported) return 3;
    if (tally.succeeded + tally.failed == 0 && !sharded) {
        tell(tally.skipped > 0 ? "kernelab: no point ran: all were skipped"
                               : "kernelab: no point ran: none meets the 'where' conditions");
        return 1;
    }
    const bool claim_fails = arguments.has("--strict-claims") && a_claim_fails(run.folder());
    return tally.failed > 0 || claim_fails ? 1 : 0;
}

}  // namespace

Command run_experiments_command() {
    return {
        .name = "run",
        .summary = "Compile, check and time the points of experiments",
        .options =
            joined({point_options(),
                    {{"--device", "auto|gpu|sim|all|0,1", "where to run; auto is the first GPU, or else the simulator"},
                     {"--out", "DIR", "the run's folder; default: a new one under results/"},
                     {"--resume", "", "go on with the run in --out; points whose inputs changed are redone"},
                     {"--retry", "", "with --resume, also redo the points that failed or were skipped"},
                     {"--watch", "", "run again whenever a config, source or header is saved"},
                     {"--explain", "", "say which source lines are slow and why, from the simulator"},
                     {"--strict-claims", "", "fail the run if a claim does not hold"},
                     {"--no-timing", "", "only check the results"}},
                    report_options(),
                    search_options(),
                    {{"--shard", "I/N", "only the Ith of N equal shares of the points"}, jobs_option()}}),
        .examples = {"kernelab run saxpy.toml", "kernelab run saxpy.toml --set n=2**20,2**24 --report csv=saxpy.csv",
                     "kernelab run saxpy.toml --device sim --explain", "kernelab run sweep.toml --budget 100",
                     "kernelab run sweep.toml --out results/sweep --resume"},
        .run = run};
}

}  // namespace kernelab
