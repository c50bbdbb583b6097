#pragma once

#include <list>
#include <map>

#include "runner/compile_pool.hpp"
#include "runner/feed.hpp"
#include "runner/ledger.hpp"
#include "runner/standings.hpp"

namespace kernelab {

/// What the campaigns of a run share.
struct Theatre {
    const std::vector<Experiment>& experiments;
    const Selection& selection;
    Briefing briefing;
    CompilePool& pool;
    Ledger& ledger;
    size_t window;  ///< How many points may be planned ahead of the device.
};

/// Takes every point through the compiler and one of the devices of one model, and then holds the finals.
/// It never waits: the run's loop calls it whenever something may have changed.
class Campaign {
  public:
    Campaign(const Theatre& theatre, const std::vector<Station*>& stations, const Target& target, NeedsPlanner planner);

    /// Does all that can be done now. True if it should be called again at once.
    bool pump();
    void add_busy_workers(std::vector<Worker*>& workers) const;
    /// False if the worker is not one of this campaign's.
    bool on_message(Worker* worker);

    bool finished() const { return feed_.finished() && problems_.empty(); }

  private:
    using ProblemKey = std::pair<size_t, size_t>;

    struct Task {
        Point point;
        std::string inputs;
        std::vector<std::shared_ptr<const Compilation>> own, reference, helpers;
        bool retried = false;
        uint64_t lot = 0;  ///< Of the points of a sweep that are ready, the one with the lowest goes first.

        bool is_compiled() const;
    };
    struct Problem {
        size_t open_tasks = 0;
        Standings standings;
        std::map<size_t, PointFailure> data_failures;  ///< By variant.
        int finals_held = 0;
        bool in_finals = false;
    };
    /// A station, and what it is doing: one task, the finals of a problem, or nothing.
    struct Post {
        Station* station;
        std::optional<Task> task;
        std::vector<Standings::Entry> finalists;

        bool busy() const { return task || !finalists.empty(); }
    };

    bool plan_ahead();
    void plan(const Point& point);
    bool start_finals(Post& post);
    std::list<Task>::iterator next_ready_task();
    void start_task(Post& post);
    std::optional<PointFailure> known_failure(const Task& task);

    void on_done(Post& post, const Json& reply);
    void on_lost(Post& post, const PointFailure& failure, bool may_retry);
    void finish(const Task& task, Record record);
    void fail(const Task& task, const PointFailure& failure);
    void enter(const Point& point, const Result& result, bool is_new);
    void end_finals(Post& post, const Json& records);

    const Experiment& experiment_of(const Point& point) const { return theatre_.experiments[point.experiment]; }
    Problem& problem_of(const Point& point) { return problems_[{point.experiment, point.problem}]; }

    const Theatre& theatre_;
    const Target& target_;
    NeedsPlanner planner_;
    PointFeed feed_;
    std::vector<Post> posts_;
    std::list<Task> tasks_;
    std::map<ProblemKey, Problem> problems_;                   ///< Those that have points or finals still to come.
    std::vector<std::shared_ptr<const Compilation>> helpers_;  ///< Of the variant being planned.
    bool said_waiting_ = false, said_processes_ = false;
};

}  // namespace kernelab
