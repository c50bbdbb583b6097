#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "cli/run_options.hpp"
#include "cli/source_options.hpp"
#include "runner/compile_pool.hpp"
#include "trial/rehearsal.hpp"

namespace kernelab {
namespace {

/// Of a sweep larger than this, only so many points of each variant on each problem are compiled unless asked.
constexpr uint64_t sample_size = 1000;
constexpr size_t most_messages = 20;

/// Compiles an experiment's points for one architecture, and holds each launch against its kernel.
class Checker {
  public:
    Checker(Crew& crew, const Job& job, SourceStore& sources, Compiler& compiler, const Target& target)
        : compiler_(compiler),
          target_(target),
          planner_(target, sources, compiler, data_),
          pool_(crew, {1, job, sources}, compiler) {}

    /// False if a point would fail, or none can run.
    bool check(const std::vector<Experiment>& one, Selection selection) {
        const Experiment& experiment = one.front();
        std::optional<uint64_t> total;
        try {
            total = count_points(one, target_, selection);
        } catch (const Refusal& too_many) {
            tell(formatted("{}: {}", experiment.name, too_many.what()));
        }
        if (total.value_or(UINT64_MAX) > 10 * sample_size)
            selection = {selection.variants, {}, Strategy::random, sample_size};

        std::deque<Pending> pending;
        for (PointFeed feed(one, target_, selection); !feed.finished();)
            if (const auto point = feed.next()) pending.push_back(request(experiment, *point));
        const size_t checked = pending.size();
        for (; !pending.empty(); pending.pop_front()) judge(experiment, pending.front());

        const std::string count = total ? counted(*total, "point") : "too many points to count";
        print(formatted("{} for {}: {}{}; {} can run, {} skipped, {} failed\n", experiment.name, target_.arch(), count,
                        total == checked ? "" : formatted(", of which {} were compiled", checked),
                        checked - skipped_ - failed_, skipped_, failed_));
        if (skipped_ == checked) tell(formatted("No point can run: {}", reason_to_skip_));
        return failed_ == 0 && skipped_ < checked;
    }

  private:
    struct Pending {
        Point point;
        std::vector<std::shared_ptr<const Compilation>> compilations;
    };

    Pending request(const Experiment& experiment, const Point& point) {
        const Needs needs = planner_.plan(experiment, point);
        Pending pending{point};
        for (const auto* units : {&needs.own, &needs.reference})
            for (const Unit& unit : needs.failure ? std::vector<Unit>{} : *units)
                if (auto compilation =
                        pool_.request(unit, point, true, experiment.variants[point.variant].measure.compile_timeout))
                    pending.compilations.push_back(compilation);
        return pending;
    }

    void wait_for(const Compilation& compilation) {
        for (pool_.pump(); !compilation.finished; pool_.pump()) {
            std::vector<Worker*> busy;
            pool_.add_busy_workers(busy);
            for (Worker* worker : wait_for_workers(busy, 50)) pool_.on_message(worker);
        }
        if (compilation.failure) throw PointFailure(*compilation.failure);
    }

    void judge(const Experiment& experiment, const Pending& pending) try {
        for (const auto& compilation : pending.compilations) wait_for(*compilation);
        for (const std::string& warning : rehearse(experiment, pending.point, target_, compiler_))
            say_once(warning, warning);
    } catch (const PointFailure& failure) {
        if (!fails_run(failure.status)) {
            ++skipped_;
            reason_to_skip_ = failure.what();
            return;
        }
        ++failed_;
        say_once(failure.what(), formatted("{}: {}: {}", blank_record(experiment, pending.point, target_.info).label(),
                                           to_string(failure.status), failure.what()));
    }

    void say_once(const std::string& key, const std::string& message) {
        if (said_.size() < most_messages && said_.insert(key).second) tell(trim(message));
    }

    Compiler& compiler_;
    const Target& target_;
    PinnedFiles data_;
    NeedsPlanner planner_;
    CompilePool pool_;
    size_t skipped_ = 0, failed_ = 0;
    std::string reason_to_skip_ = "none meets the 'where' conditions";
    std::set<std::string> said_;
};

int check(const Arguments& arguments) {
    RunRequest request = read_run_request(arguments);
    std::vector<Target> targets;
    for (const Architecture& architecture : read_architectures(arguments)) targets.emplace_back(architecture.device);
    SourceStore sources;
    const std::vector<Experiment> experiments = load_experiments(request.job, sources);
    check_variant_names(experiments, request.selection);
    choose_reports({}, experiments, {});

    Crew crew("", arguments.integer("--jobs", 1));
    request.job.cache = usable_cache_folder(crew.scratch.path());
    Compiler compiler(sources, request.job.cache);
    bool all_well = true;
    for (const Experiment& experiment : experiments)
        for (const Target& target : targets)
            all_well &= Checker(crew, request.job, sources, compiler, target).check({experiment}, request.selection);
    return all_well ? 0 : 1;
}

}  // namespace

Command check_command() {
    return {.name = "check",
            .summary = "Validate configs, count their points and compile them, without running anything",
            .options =
                joined({point_options(),
                        {{"--arch", "sm_NN[,...]", "what to compile for; default: the first GPU, or else sm_80", true},
                         jobs_option()}}),
            .examples = {"kernelab check saxpy.toml", "kernelab check --all --arch sm_80,sm_90"},
            .run = check};
}

}  // namespace kernelab
