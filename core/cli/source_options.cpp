#include "cli/source_options.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cuda/open.hpp"
#include "device/occupancy.hpp"

namespace kernelab {
namespace {

Architecture named_architecture(const std::string& word) {
    const std::string name = replace_all(word.starts_with("sm_") ? word : "sm_" + word, ".", "");
    const size_t suffix = name.ends_with('a') || name.ends_with('f') ? 1 : 0;
    const std::optional<int64_t> cc = parse_integer(name.substr(3, name.size() - 3 - suffix));
    const std::optional<DeviceInfo> device = cc > 0 && cc < 1000 ? typical_device(static_cast<int>(*cc)) : std::nullopt;
    if (!device)
        throw Refusal(formatted("--arch {}: give an architecture from sm_70 on, such as sm_80 or sm_90a", word));
    return {name, *device};
}

}  // namespace

std::vector<Option> source_options() {
    return {{"--kernel", "NAME", "only this kernel, with any template arguments; may be repeated", true},
            {"--define", "NAME[=VALUE]", "a macro for the source", true},
            {"--include", "DIR", "a folder to search for headers", true},
            {"--option", "FLAG", "a compiler option, as in --option=-use_fast_math", true},
            {"--arch", "sm_NN[,...]", "what to compile for; default: the first GPU, or else sm_80", true}};
}

CompileRequest read_source_request(const std::string& file, const Arguments& arguments) {
    std::error_code ignored;
    if (!fs::is_regular_file(file, ignored)) throw Refusal(formatted("there is no file {}", file));
    CompileRequest request{.source = fs::absolute(file).lexically_normal(), .kernels = arguments.all("--kernel")};
    for (const std::string& define : arguments.all("--define")) {
        const size_t equals = define.find('=');
        request.macros.push_back(
            {define.substr(0, equals), equals == std::string::npos ? "1" : define.substr(equals + 1)});
        if (!is_identifier(request.macros.back().name))
            throw Refusal(formatted("--define {}: write NAME or NAME=VALUE", define));
    }
    for (const std::string& folder : arguments.all("--include")) {
        if (!fs::is_directory(folder, ignored))
            throw Refusal(formatted("--include {}: there is no such folder", folder));
        request.include_folders.push_back(fs::absolute(folder).lexically_normal());
    }
    request.options = arguments.all("--option");
    request.folder = fs::current_path();
    return request;
}

std::vector<Architecture> read_architectures(const Arguments& arguments) {
    std::vector<Architecture> architectures;
    for (const std::string& list : arguments.all("--arch"))
        for (const std::string& word : split(list, ',')) architectures.push_back(named_architecture(word));
    if (!architectures.empty()) return architectures;
    try {
        const DeviceInfo gpu = list_gpus().front();
        return {{formatted("sm_{}", gpu.cc), gpu}};
    } catch (const Refusal&) {
        return {named_architecture("sm_80")};
    }
}

}  // namespace kernelab
