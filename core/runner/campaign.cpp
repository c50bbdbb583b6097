#include "runner/campaign.hpp"

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "trial/reference.hpp"

namespace kernelab {
namespace {

constexpr size_t plans_per_pump = 512;
/// Finals are held again if a point that was not in them then leads, or if one of them failed.
constexpr int most_finals = 3;
/// For a worker to start and take up a task. From then on it states its own limits.
constexpr double start_seconds = 300;

}  // namespace

bool Campaign::Task::is_compiled() const {
    const auto all_finished = [](const auto& compilations) {
        return std::all_of(compilations.begin(), compilations.end(),
                           [](const auto& compilation) { return compilation->finished; });
    };
    return all_finished(own) && all_finished(reference) && all_finished(helpers);
}

Campaign::Campaign(const Theatre& theatre, const std::vector<Station*>& stations, const Target& target,
                   NeedsPlanner planner)
    : theatre_(theatre),
      target_(target),
      planner_(std::move(planner)),
      feed_(theatre.experiments, target, theatre.selection) {
    for (Station* station : stations) posts_.push_back({station});
}

bool Campaign::pump() {
    const bool more = plan_ahead();
    const size_t before = tasks_.size() + problems_.size();
    for (Post& post : posts_) {
        if (post.busy() && post.station->worker().overdue())
            on_lost(post, PointFailure(Status::timeout, "the device stopped answering"), false);
        if (!start_finals(post) && !post.busy()) start_task(post);
    }
    return more || tasks_.size() + problems_.size() != before;
}

bool Campaign::plan_ahead() {
    for (size_t planned = 0; tasks_.size() < theatre_.window; ++planned) {
        if (planned == plans_per_pump) return true;
        const std::optional<Point> point = feed_.next();
        if (!point) return !feed_.finished() && !feed_.waiting();
        plan(*point);
    }
    return false;
}

void Campaign::plan(const Point& point) {
    const Experiment& experiment = experiment_of(point);
    const Needs needs = planner_.plan(experiment, point);
    const TrialOptions& options = theatre_.briefing.job.trial;
    // A point that was only checked is not done for a run that times.
    Task task{point, options.timed || target_.info.simulated ? needs.inputs : hash_hex(needs.inputs + " untimed")};
    const std::string id = point_id(experiment, point);
    if (const auto result = theatre_.ledger.reuse(id, target_.info.name, task.inputs))
        return enter(point, *result, false);

    ++problem_of(point).open_tasks;
    if (needs.failure) return fail(task, *needs.failure);
    const auto request = [&](const std::vector<Unit>& units, bool urgent, double timeout) {
        std::vector<std::shared_ptr<const Compilation>> pending;
        for (const Unit& unit : units)
            if (auto compilation = theatre_.pool.request(unit, point, urgent, timeout))
                pending.push_back(std::move(compilation));
        return pending;
    };
    const double timeout = experiment.variants[point.variant].measure.compile_timeout;
    if (!needs.helpers.empty()) helpers_ = request(needs.helpers, true, MeasureSpec().compile_timeout);
    task.helpers = helpers_;
    task.reference = request(needs.reference, true, timeout);
    task.own = request(needs.own, false, timeout);
    // In a scattered order a good point comes early, and the rest can be cut short against it.
    if (options.timed && !target_.info.simulated && is_swept(experiment.variants[point.variant]))
        task.lot = hash_64(id);
    tasks_.push_back(std::move(task));
}

std::optional<PointFailure> Campaign::known_failure(const Task& task) {
    for (const auto& compilation : task.own)
        if (compilation->failure) return compilation->failure;
    for (const auto& compilation : task.reference)
        if (compilation->failure) return blame_reference(*compilation->failure);
    const auto& failures = problem_of(task.point).data_failures;
    const auto found = failures.find(task.point.variant);
    return found == failures.end() ? std::nullopt : std::optional(found->second);
}

std::list<Campaign::Task>::iterator Campaign::next_ready_task() {
    auto chosen = tasks_.end();
    for (auto task = tasks_.begin(); task != tasks_.end(); ++task) {
        // Only points of the first problem may start, since the device holds the data of one problem at a time.
        const Point& first = tasks_.front().point;
        if (task->point.experiment != first.experiment || task->point.problem != first.problem) break;
        if (chosen != tasks_.end() && (chosen->lot == 0 || task->point.variant != chosen->point.variant)) break;
        if ((chosen == tasks_.end() || task->lot < chosen->lot) && task->is_compiled()) chosen = task;
    }
    return chosen;
}

void Campaign::start_task(Post& post) {
    for (auto task = next_ready_task(); task != tasks_.end(); task = next_ready_task()) {
        if (const auto failure = known_failure(*task)) {
            fail(*task, *failure);
            tasks_.erase(task);
            continue;
        }
        post.task = std::move(*task);
        tasks_.erase(task);
        const Point& point = post.task->point;
        const Variant& variant = experiment_of(point).variants[point.variant];
        Json message = Json().set("run", Json::array_of(point.order())).set("in_sweep", is_swept(variant));
        if (const auto best = problem_of(point).standings.best_us(point.variant)) message.set("best_us", *best);
        post.station->worker().send(theatre_.briefing, message);
        post.station->worker().allow(start_seconds);
        theatre_.ledger.progress().set_activity(formatted("{} {}", experiment_of(point).name, variant.name));
        return;
    }
}

bool Campaign::start_finals(Post& post) {
    for (auto entry = problems_.begin();
         entry != problems_.end() && feed_.is_past({entry->first.first, entry->first.second});) {
        Problem& problem = entry->second;
        if (problem.open_tasks > 0 || problem.in_finals) break;
        const Experiment& experiment = theatre_.experiments[entry->first.first];
        const bool may_hold = !theatre_.selection.shard && problem.finals_held < most_finals;
        std::vector<Standings::Entry> finalists =
            may_hold ? problem.standings.finalists(experiment) : std::vector<Standings::Entry>{};
        if (finalists.empty()) {
            entry = problems_.erase(entry);
            continue;
        }
        // They wait for the compilers, whose load on the machine shows in fine timings.
        if (post.busy() || !theatre_.pool.idle()) break;
        Json orders;
        for (const Standings::Entry& finalist : finalists) orders.push(Json::array_of(finalist.point.order()));
        post.station->worker().send(theatre_.briefing, Json().set("finals", orders));
        post.station->worker().allow(start_seconds);
        post.finalists = std::move(finalists);
        problem.in_finals = true;
        theatre_.ledger.progress().set_activity(experiment.name + " finalists");
        return true;
    }
    return false;
}

void Campaign::add_busy_workers(std::vector<Worker*>& workers) const {
    for (const Post& post : posts_)
        if (post.busy()) workers.push_back(&post.station->worker());
}

bool Campaign::on_message(Worker* worker) {
    const auto post = std::find_if(posts_.begin(), posts_.end(),
                                   [&](const Post& p) { return p.busy() && p.station->running() == worker; });
    if (post == posts_.end()) return false;
    const std::optional<Json> message = worker->receive();
    const auto on_this_gpu = std::count_if(posts_.begin(), posts_.end(), [&](const Post& p) {
        return p.station->info().uuid == post->station->info().uuid;
    });
    if (!message) {
        on_lost(*post, PointFailure(Status::fault, "the device's worker " + worker->cause_of_death()), true);
    } else if (message->has("done")) {
        on_done(*post, *message);
    } else if (message->has("allow")) {
        worker->allow((*message)["allow"].number());
    } else if (message->has("waiting")) {
        worker->allow(std::nullopt);
        if (on_this_gpu == 1 && !std::exchange(said_waiting_, true))
            tell("Another kernelab is using this GPU. The two will take turns.");
    } else if (message->has("processes")) {
        const int64_t others = (*message)["processes"].integer() - on_this_gpu;
        if (!std::exchange(said_processes_, true) && others > 0 && !said_waiting_)
            tell(formatted("Warning: other processes ({}) have this GPU open, and may disturb the times.", others));
    }
    return true;
}

void Campaign::on_done(Post& post, const Json& reply) {
    if (reply["spent"].boolean()) post.station->dismiss();
    if (!post.task) return end_finals(post, reply["records"]);
    const Task task = *std::exchange(post.task, std::nullopt);
    Record record = Record::from_json(reply["records"].items().at(0));
    if (reply["for_all_tunings"].boolean())
        problem_of(task.point).data_failures.emplace(task.point.variant, PointFailure(record.status, record.message));
    finish(task, std::move(record));
}

void Campaign::on_lost(Post& post, const PointFailure& failure, bool may_retry) {
    post.station->dismiss();
    if (!post.task) {
        tell(formatted("Finalists could not be measured again: {}.", failure.what()));
        return end_finals(post, {});
    }
    Task task = *std::exchange(post.task, std::nullopt);
    // It may have been killed from outside, which is not the kernel's doing.
    if (may_retry && !std::exchange(task.retried, true)) return tasks_.push_front(std::move(task));
    fail(task, failure);
}

void Campaign::fail(const Task& task, const PointFailure& failure) {
    Record record = blank_record(experiment_of(task.point), task.point, target_.info);
    record.status = failure.status;
    record.message = failure.what();
    finish(task, std::move(record));
}

void Campaign::finish(const Task& task, Record record) {
    record.inputs = task.inputs;
    --problem_of(task.point).open_tasks;
    enter(task.point, theatre_.ledger.store(std::move(record), false), true);
}

void Campaign::enter(const Point& point, const Result& result, bool is_new) {
    feed_.observe(point, result.cost);
    if (result.time_us)
        problem_of(point).standings.enter({point, result.inputs, *result.time_us, result.is_finalist}, is_new);
}

void Campaign::end_finals(Post& post, const Json& records) {
    const std::vector<Standings::Entry> finalists = std::exchange(post.finalists, {});
    Problem& problem = problem_of(finalists.front().point);
    problem.in_finals = false;
    problem.finals_held = records.items().empty() ? most_finals : problem.finals_held + 1;
    for (const Json& json : records.items()) {
        Record record = Record::from_json(json);
        const auto entry = std::find_if(finalists.begin(), finalists.end(),
                                        [&](const auto& e) { return e.point.order() == record.order; });
        record.inputs = entry->inputs;
        const Result result = theatre_.ledger.store(std::move(record), true);
        problem.standings.remove(entry->point);
        if (!result.time_us) continue;
        problem.standings.enter({entry->point, result.inputs, *result.time_us, true}, false);
        problem.standings.note_finals();
    }
}

}  // namespace kernelab
