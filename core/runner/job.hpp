#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/experiment.hpp"
#include "jit/source_store.hpp"
#include "trial/workbench.hpp"

namespace kernelab {

/// All that a process needs to arrive at the same experiments as the parent, given the same sources.
struct Job {
    std::vector<std::filesystem::path> configs;  ///< Absolute.
    std::vector<std::string> assignments;        ///< The arguments of --set.
    bool quick = false;
    std::optional<int64_t> seed;
    std::filesystem::path cache;
    TrialOptions trial;

    Json to_json() const;
    static Job from_json(const Json& json);
};

/// Throws Refusal, also for an assignment to a name that no experiment has as an axis.
std::vector<Experiment> load_experiments(const Job& job, SourceStore& sources);

/// The default cache folder or, if that cannot be written, one under `scratch`.
std::filesystem::path usable_cache_folder(const std::filesystem::path& scratch);

Json request_to_json(const CompileRequest& request);
CompileRequest request_from_json(const Json& json);

}  // namespace kernelab
