#include "cli/run_options.hpp"

#include "base/text.hpp"
#include "cli/catalogue.hpp"

namespace kernelab {
namespace {

void read_budget(const std::string& text, Selection& selection) {
    if (const auto count = parse_integer(text); count > 0) {
        selection.evaluations = *count;
        return;
    }
    for (const auto& [unit, seconds] :
         {std::pair<std::string_view, double>{"s", 1}, {"min", 60}, {"m", 60}, {"h", 3600}}) {
        const auto amount =
            text.ends_with(unit) ? parse_real(trim(text.substr(0, text.size() - unit.size()))) : std::nullopt;
        if (!(amount > 0)) continue;
        selection.seconds = *amount * seconds;
        return;
    }
    throw Refusal(formatted("--budget {}: give a number of evaluations, or a time such as 90s, 10min or 2h", text));
}

Selection read_selection(const Arguments& arguments) {
    Selection selection{.variants = arguments.all("--variant")};
    if (const auto shard = arguments.get("--shard")) selection.shard = parse_shard(*shard);
    if (const auto budget = arguments.get("--budget")) read_budget(*budget, selection);

    const std::string search = arguments.get("--search").value_or(arguments.has("--budget") ? "smart" : "exhaustive");
    if (search != "exhaustive" && search != "random" && search != "smart")
        throw Refusal(formatted("--search {}: there is no such strategy{}", search,
                                suggestion(search, {"exhaustive", "random", "smart"})));
    selection.strategy = search == "smart"    ? Strategy::smart
                         : search == "random" ? Strategy::random
                                              : Strategy::exhaustive;
    if (search != "exhaustive" && !arguments.has("--budget"))
        throw Refusal(
            formatted("--search {} needs --budget: a number of evaluations, or a time such as 10min", search));
    if (selection.shard && (selection.strategy == Strategy::smart || selection.seconds))
        throw Refusal(
            "shards must agree on the points in advance: use --search exhaustive, or --search random with a number as "
            "--budget");
    return selection;
}

}  // namespace

std::vector<Option> point_options() {
    return {{"CONFIG", "", "a .toml file, or a name from the catalogue", true},
            {"--all", "", "the whole catalogue"},
            {"--set", "NAME=V[,V]", "replace an axis", true},
            {"--variant", "NAME", "only this variant; may be repeated", true},
            {"--quick", "", "use the small sizes of [quick], as the simulator does"},
            {"--seed", "N", "the seed of random data and of a search, in place of the config's"}};
}

std::vector<Option> search_options() {
    return {{"--search", "exhaustive|random|smart", "how to choose points; smart if there is a budget"},
            {"--budget", "N|TIME", "evaluations for each variant and problem, or time for the run: 90s, 10min"}};
}

std::vector<Option> report_options() {
    return {{"--report", "PLUGIN[=PATH]", "hand the results to this reporter; PATH - is standard output", true},
            {"--report-option", "PLUGIN.KEY=VALUE", "set an option of a reporter", true}};
}

Option jobs_option() {
    return {"--jobs", "N", "compile workers and simulator threads; default: the cores given to us"};
}

std::vector<Option> joined(std::initializer_list<std::vector<Option>> lists) {
    std::vector<Option> all;
    for (const std::vector<Option>& list : lists) all.insert(all.end(), list.begin(), list.end());
    return all;
}

RunRequest read_run_request(const Arguments& arguments) {
    RunRequest request{.selection = read_selection(arguments),
                       .resume = arguments.has("--resume"),
                       .retry = arguments.has("--retry"),
                       .explain = arguments.has("--explain"),
                       .command = arguments.words};
    Job& job = request.job;
    if (arguments.has("--all")) job.configs = catalogue_configs();
    for (const std::string& word : arguments.all("CONFIG")) job.configs.push_back(find_config(word));
    if (job.configs.empty()) throw Refusal("name a config, or --all; kernelab list shows the catalogue");
    job.assignments = arguments.all("--set");
    job.quick = arguments.has("--quick");
    job.seed = arguments.integer("--seed", 0);
    job.trial.timed = !arguments.has("--no-timing");

    if (const auto out = arguments.get("--out")) request.out = *out;
    if (request.out && request.out->empty()) throw Refusal("--out is empty");
    if (request.resume && !request.out) throw Refusal("--resume needs --out, the folder of the run to go on with");
    if (request.retry && !request.resume) throw Refusal("--retry goes with --resume");
    return request;
}

ReportFlags read_report_flags(const Arguments& arguments) {
    return {arguments.all("--report"), arguments.all("--report-option")};
}

}  // namespace kernelab
