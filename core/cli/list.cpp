#include "cli/catalogue.hpp"
#include "cli/command.hpp"
#include "plugin/reporters.hpp"
#include "runner/console.hpp"
#include "runner/job.hpp"

namespace kernelab {
namespace {

int list(const Arguments&) {
    std::string text = "Experiments (kernelab run NAME)\n";
    std::vector<std::string> problems;
    for (const std::filesystem::path& config : catalogue_configs()) {
        try {
            SourceStore sources;
            text += formatted("  {:<16}{}\n", config.stem().string(),
                              load_experiments({.configs = {config}}, sources).front().description);
        } catch (const Refusal& refusal) {
            problems.emplace_back(refusal.what());
        }
    }
    text += "\nReporters (--report NAME[=PATH], and --report-option NAME.KEY=VALUE)\n";
    for (const ReporterInfo& reporter : list_reporters(problems)) {
        text += formatted("  {:<16}{}\n", reporter.name, reporter.description);
        for (const ReporterOption& option : reporter.options)
            text += formatted("    {:<14}  {}{}\n", "." + option.name, option.description,
                              option.default_value.value_or("").empty() ? "" : " (" + *option.default_value + ")");
    }
    print(text);
    for (const std::string& problem : problems) tell("kernelab: " + problem);
    return 0;
}

}  // namespace

Command list_command() {
    return {.name = "list",
            .summary = "List the catalogue's experiments, and the reporters with their options",
            .examples = {"kernelab list"},
            .run = list};
}

}  // namespace kernelab
