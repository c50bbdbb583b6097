#include "jit/routes.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "jit/diagnostics.hpp"
#include "jit/probes.hpp"
#include "jit/toolkit.hpp"
#include "jit/translation_unit.hpp"
#include "jit/verdict.hpp"

namespace kernelab::jit {
namespace {

struct Attempt {
    Compiled compiled;
    std::vector<Diagnostic> errors;
};

/// --minimal saves a third of a small compile. It leaves out textures, surfaces and the runtime's declarations.
bool can_be_minimal(const Job& job, const std::string& prelude) {
    if (job.tree.includes(Include::toolkit) || job.tree.pastes_tokens || !job.options.forced_includes.empty() ||
        prelude.find("#include") != std::string::npos)
        return false;
    return std::none_of(job.tree.names.begin(), job.tree.names.end(), [](const std::string& name) {
        const std::string lower = to_lower(name);
        return lower.starts_with("cu") || lower.find("tex") != std::string::npos || lower.starts_with("surf") ||
               lower.starts_with("make_cuda") || lower.starts_with("__cudart");
    });
}

Attempt with_nvrtc(const Job& job, const Removals& removals, const std::string& headers, bool default_device) {
    const std::vector<Probe> probes = probes_for(job.request);
    StandardNames names = standard_names(job, removals);
    while (true) {
        const std::string prelude = names.declarations() + headers;
        TranslationUnit unit = make_translation_unit(job, prelude, removals);
        Program& program = unit.program;
        program.main += probes_code(probes);
        program.names = probe_expressions(probes);
        program.headers.insert(stand_in_headers().begin(), stand_in_headers().end());
        std::vector<std::string>& options = program.options;
        options.insert(options.end(), {"--gpu-architecture=" + job.arch, "--ptxas-options=-v", "--no-source-include"});
        for (const auto& folder : toolkit().include_folders) options.push_back("-I" + folder.string());
        const auto add_once = [&](const char* option, std::string_view spellings) {
            const auto is_it = [&](const std::string& given) { return is_one_of(given, spellings); };
            if (std::none_of(options.begin(), options.end(), is_it)) options.emplace_back(option);
        };
        if (job.request.with_ptx) add_once("-lineinfo", "-lineinfo --generate-line-info -G --device-debug");
        if (can_be_minimal(job, prelude)) add_once("--minimal", "--minimal -minimal");
        if (job.tree.names.contains("__int128")) add_once("--device-int128", "--device-int128 -device-int128");
        if (default_device) options.emplace_back("-default-device");

        const CompilerOutput output = nvrtc().compile(program);
        Attempt attempt{judge(job, unit.traps, output), errors_in(output.log)};
        bool has_more_names = false;
        for (const Diagnostic& error : attempt.errors)
            if (error.says("is undefined") && names.insist_on(error.quoted())) has_more_names = true;
        if (!has_more_names) return attempt;
    }
}

/// Why the job cannot be given to a compiler at all, if so.
std::optional<Compiled> refusal(const Job& job) {
    if (job.tree.files.empty())
        return failure(Status::invalid, formatted("cannot read the source {}", job.request.source.string()));
    if (!job.options.error.empty()) return failure(Status::invalid, job.options.error);

    std::string_view digits = std::string_view(job.arch).substr(job.arch.starts_with("sm_") ? 3 : job.arch.size());
    if (digits.ends_with('a') || digits.ends_with('f')) digits.remove_suffix(1);
    const std::optional<int64_t> cc = parse_integer(digits);
    if (!cc) return failure(Status::invalid, formatted("'{}' is not an architecture such as sm_90", job.arch));
    const std::vector<int>& known = toolkit().architectures;
    if (std::find(known.begin(), known.end(), *cc) != known.end()) return std::nullopt;
    return failure(Status::skipped,
                   formatted("NVRTC {} does not compile for the architecture {}; it knows sm_{} to sm_{}",
                             toolkit().version, job.arch, known.front(), known.back()));
}

}  // namespace

Compiled compile_job(const Job& job) {
    if (std::optional<Compiled> refused = refusal(job)) return *refused;
    Compiled compiled = with_nvrtc(job, {}, "", true).compiled;
    compiled.route = "direct";
    return compiled;
}

}  // namespace kernelab::jit
