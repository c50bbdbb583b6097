#include <map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"
#include "cli/catalogue.hpp"
#include "cli/draft/draft.hpp"
#include "cli/reporter_project.hpp"
#include "cli/source_options.hpp"
#include "config/setting.hpp"
#include "runner/console.hpp"

namespace kernelab {
namespace {

void refuse_if_present(const fs::path& path) {
    std::error_code ignored;
    if (fs::exists(fs::symlink_status(path, ignored)))
        throw Refusal(formatted("{} exists already, and is left as it is", path.string()));
}

int new_config(const std::string& file, const Arguments& arguments) {
    CompileRequest request = read_source_request(file, arguments);
    const fs::path config = arguments.get("--out").value_or(fs::path(file).replace_extension(".toml"));
    if (config.extension() != ".toml")
        throw Refusal(formatted("--out {}: a config's name ends in .toml", config.string()));
    refuse_if_present(config);
    request.arch = read_architectures(arguments).front().name;
    request.with_ptx = true;

    SourceStore sources;
    Compiler compiler(sources, default_cache_folder());
    const Survey found = survey(compiler, request);
    std::set<std::string> said;
    for (const SurveyedKernel& kernel : found.kernels)
        if (kernel.compiled.status != Status::ok && said.insert(kernel.compiled.message).second)
            tell(formatted("{}: {}", kernel.name, kernel.compiled.message));
    const draft::Draft guessed = draft::guess(compiler, request, found);
    if (guessed.variants.empty()) throw Error(formatted("no kernel of {} compiles, so nothing was written", file));

    write_file_atomically(
        config, draft::to_toml(guessed, request, found, fs::absolute(config).lexically_normal().parent_path()));
    tell(formatted("Wrote {} with {}. Check the lines marked GUESS, and then: kernelab run {}", config.string(),
                   counted(guessed.variants.size(), "kernel"), shell_quote(config.string())));
    return 0;
}

/// How a catalogue entry names its sources.
constexpr std::string_view catalogue_sources = "../kernels_src/";

/// The files under kernels_src/ that a config names. A name with a {NAME} in it stands for its whole folder.
void add_named_sources(const Setting& setting, std::set<fs::path>& files) {
    for (const Setting& child : setting.children) add_named_sources(child, files);
    if (!setting.is_text() || !setting.text().starts_with(catalogue_sources)) return;
    const std::string& name = setting.text();
    const fs::path path = (data_folder() / "configs" / name.substr(0, name.find('{'))).lexically_normal();
    if (name.find('{') == std::string::npos && !fs::is_directory(path)) return void(files.insert(path));
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(fs::is_directory(path) ? path : path.parent_path()))
        if (entry.is_regular_file()) files.insert(entry.path());
}

int copy_entry(const std::string& name, const fs::path& folder) {
    std::vector<std::string> names;
    for (const fs::path& config : catalogue_configs()) names.push_back(config.stem());
    if (std::count(names.begin(), names.end(), name) == 0)
        throw Refusal(formatted("--from {}: the catalogue has no such entry{}", name, suggestion(name, names)));

    const fs::path config = folder / (name + ".toml");
    const std::string text = read_file(data_folder() / "configs" / config.filename());
    std::map<fs::path, std::string> copies = {{config, replace_all(text, catalogue_sources, "kernels_src/")}};
    std::set<fs::path> named;
    add_named_sources(parse_toml(text, name), named);
    SourceStore sources;
    for (const fs::path& source : named) {
        const jit::SourceTree tree = jit::read_source_tree(sources, source, {});
        for (const jit::SourceFile& file : tree.files)
            copies[folder / file.path.lexically_relative(data_folder())] = *sources.read(file.path);
    }

    // Two entries may share a header, and be copied to one folder.
    std::erase_if(copies, [&](const auto& copy) {
        return copy.first != config && read_file_if_present(copy.first) == copy.second;
    });
    for (const auto& copy : copies) refuse_if_present(copy.first);
    for (const auto& [path, contents] : copies) write_file_atomically(path, contents);
    tell(formatted("Copied {} to {}. Edit them, and then: kernelab run {}", counted(copies.size(), "file"),
                   folder.string(), shell_quote(config.string())));
    return 0;
}

int make_new(const Arguments& arguments) {
    const std::optional<std::string> file = arguments.get("FILE"), entry = arguments.get("--from"),
                                     reporter = arguments.get("--reporter");
    if (!entry && !reporter && !file) throw Refusal("name a .cu file, or give --from NAME or --reporter NAME");
    if (!entry && !reporter) return new_config(*file, arguments);
    if (entry && reporter) throw Refusal("--from and --reporter do not go together");
    for (const Option& option : source_options())
        if (arguments.has(option.name)) throw Refusal(formatted("{} is for a .cu file", option.name));
    const std::optional<std::string> folder = file ? file : arguments.get("--out");
    if (entry) return copy_entry(*entry, folder.value_or(*entry));
    write_reporter_project(fs::path(folder.value_or("")) / *reporter);
    return 0;
}

}  // namespace

Command new_command() {
    std::vector<Option> options = {{"FILE", "", "a .cu file; with --from, the folder to copy to"},
                                   {"--out", "FILE", "the config to write; default: beside the .cu file"},
                                   {"--from", "NAME", "copy this catalogue entry, to edit it"},
                                   {"--reporter", "NAME", "start a reporter plugin in a new folder of this name"}};
    for (const Option& option : source_options()) options.push_back(option);
    return {.name = "new",
            .summary = "Write a config for the kernels in a file, copy a catalogue entry, or start a reporter",
            .options = options,
            .examples = {"kernelab new saxpy.cu", "kernelab new --from NAME mine", "kernelab new --reporter slack"},
            .run = make_new};
}

}  // namespace kernelab
