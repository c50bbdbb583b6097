#include "cli/explain.hpp"

#include <algorithm>

namespace kernelab {

std::function<void(Record&)> explain_by_simulation(RunRequest request, int jobs) {
    Crew crew("sim", jobs);
    SourceStore sources;
    std::map<std::string, Record> simulated;
    const auto variant_key = [](const Record& record) { return record.experiment + '\n' + record.variant; };

    // A size given for the GPU is no size for the simulator: [quick] has the last word on the problem.
    request.job.quick = true;
    const std::vector<Experiment> experiments = load_experiments(request.job, sources);
    std::erase_if(request.job.assignments, [&](const std::string& assignment) {
        const std::string name = parse_assignment(assignment).name;
        return std::any_of(experiments.begin(), experiments.end(), [&](const Experiment& experiment) {
            return std::count(experiment.quick_names.begin(), experiment.quick_names.end(), name) > 0 &&
                   std::count(experiment.problem_names.begin(), experiment.problem_names.end(), name) > 0;
        });
    });
    request.out = crew.scratch.path() / "run";
    request.resume = false;
    request.selection.shard.reset();
    request.on_point = nullptr;
    request.amend = [&](const Record& record) {
        simulated.try_emplace(variant_key(record), record);
        simulated.try_emplace(variant_key(record) + record.tune.dump(), record);
        simulated.try_emplace(variant_key(record) + record.tune.dump() + record.problem.dump(), record);
    };
    Run(request, crew, sources).execute();

    return [simulated, variant_key](Record& record) {
        const std::string tuned = variant_key(record) + record.tune.dump();
        for (const std::string& key : {tuned + record.problem.dump(), tuned, variant_key(record)}) {
            const auto found = simulated.find(key);
            if (found == simulated.end() || record.status == Status::skipped || record.has_flag("baseline")) continue;
            const Record& twin = found->second;
            record.lines = twin.lines;
            record.findings = twin.findings;
            if (!succeeded(twin.status))
                record.findings.push_back(
                    formatted("on the simulator, {} is {}: {}", twin.label(), to_string(twin.status), twin.message));
            if (twin.tune != record.tune && !twin.findings.empty())
                record.findings.push_back("(simulated as " + twin.label() + ")");
            return;
        }
    };
}

}  // namespace kernelab
