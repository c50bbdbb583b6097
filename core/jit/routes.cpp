#include "jit/routes.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "jit/diagnostics.hpp"
#include "jit/nvcc.hpp"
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

/// The errors in the user's files.
std::vector<Diagnostic> own_errors(const Attempt& attempt) {
    std::vector<Diagnostic> errors = attempt.errors;
    std::erase_if(errors, [](const Diagnostic& error) { return error.file.empty() || error.file.starts_with("__"); });
    return errors;
}

bool fails_assertion(const Attempt& attempt) {
    return !attempt.errors.empty() && attempt.errors[0].says("static assertion failed");
}

/// Compiles what the kernels reach, dropping what was kept by mistake for as long as that helps.
Attempt with_extractor(const Job& job, Extractor& extractor) {
    constexpr int most_rounds = 6;
    const auto attempt = [&] { return with_nvrtc(job, extractor.removals(), extractor.needed_includes(), true); };
    const Attempt first = attempt();
    Attempt last = first;
    Extractor pruned = extractor;
    for (int round = 0; round < most_rounds && last.compiled.status == Status::compile_error; ++round) {
        bool has_dropped = false;
        for (const Diagnostic& error : own_errors(last))
            if (!error.says("static assertion") && pruned.drop_at(error.file, error.line)) has_dropped = true;
        if (!has_dropped) break;
        last = with_nvrtc(job, pruned.removals(), pruned.needed_includes(), true);
    }
    // If a kernel needed what was dropped, the first errors are the real ones.
    const bool has_code = last.compiled.status == Status::ok || last.compiled.status == Status::skipped;
    return has_code || fails_assertion(last) ? last : first;
}

/// Explains names that are undefined because of what the extractor removed.
std::string notes_on(const Job& job, const Extractor& extractor, const Attempt& attempt) {
    std::string notes;
    std::vector<std::string> missing;
    for (const SourceFile& file : job.tree.files)
        for (const Include& include : file.includes)
            if (include.kind == Include::missing && include.spelling.starts_with('"') && missing.size() < 5)
                missing.push_back(include.name());
    for (const Diagnostic& error : own_errors(attempt)) {
        if (!error.says("is undefined")) continue;
        if (extractor.is_host_name(error.quoted()))
            return formatted("\nnote: {} is declared for the host; device code needs it to be __device__ or constexpr",
                             error.quoted());
        if (!missing.empty())
            notes = formatted("\nnote: not found: {}; `include` adds folders to search", join(missing, ", "));
    }
    return notes;
}

/// nvcc gets the files as they are, and then without the host code and the headers that it cannot find either.
Attempt with_nvcc(const Job& job, const std::filesystem::path& nvcc, const Extractor& extractor) {
    const auto attempt = [&](const Removals& removals) {
        TranslationUnit unit = make_translation_unit(job, "", removals, !removals.empty());
        const CompilerOutput output = compile_with_nvcc(nvcc, job, unit.program);
        return Attempt{judge(job, unit.traps, output), errors_in(output.log)};
    };
    const Attempt whole = attempt({});
    return whole.compiled.status == Status::compile_error ? attempt(extractor.removed_declarations()) : whole;
}

/// Whether the errors could come from what NVRTC lacks: the host's headers, and parts of the toolkit's.
bool could_need_nvcc(const Job& job, const Attempt& attempt) {
    if (fails_assertion(attempt) || own_errors(attempt).empty()) return false;
    return std::any_of(job.tree.files.begin(), job.tree.files.end(),
                       [](const SourceFile& file) { return !file.includes.empty(); });
}

Compiled by_route(Attempt attempt, const char* route) {
    attempt.compiled.route = route;
    return std::move(attempt.compiled);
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
    if (job.request.text) return by_route(with_nvrtc(job, {}, "", true), "direct");

    // NVRTC can take unmarked code for device code, as constexpr functions and cuda.h need. With host code about,
    // that would let a kernel use it unnoticed.
    const Outline outline(job.tree);
    const HostCode host_code = job.options.default_device ? HostCode::none : host_code_in(outline);
    std::optional<Attempt> direct;
    if (host_code != HostCode::certain) {
        direct = with_nvrtc(job, {}, "", host_code == HostCode::none);
        const bool is_all_device_code = host_code == HostCode::none && !could_need_nvcc(job, *direct);
        if (direct->compiled.status != Status::compile_error || is_all_device_code || fails_assertion(*direct))
            return by_route(*direct, "direct");
    }

    Extractor extractor(job.tree, outline, job.request_code());
    Attempt extracted = with_extractor(job, extractor);
    if (extracted.compiled.status != Status::compile_error) return by_route(extracted, "extracted");
    extracted.compiled.message += notes_on(job, extractor, extracted);
    if (!could_need_nvcc(job, extracted)) return by_route(extracted, "extracted");

    const std::optional<std::filesystem::path> nvcc = find_toolkit_program("nvcc");
    extracted.compiled.wants_nvcc = !nvcc;
    if (!nvcc) return by_route(extracted, "extracted");
    const Attempt last = with_nvcc(job, *nvcc, extractor);
    if (last.compiled.status == Status::ok || last.compiled.status == Status::skipped) return by_route(last, "nvcc");

    // An error that both compilers see is the code's own; one that only NVRTC sees is not.
    std::vector<Diagnostic> agreed = own_errors(extracted);
    std::erase_if(agreed, [&](const Diagnostic& error) {
        return std::none_of(last.errors.begin(), last.errors.end(), [&](const Diagnostic& other) {
            return other.file == error.file && other.line == error.line;
        });
    });
    if (!agreed.empty() && agreed.size() < own_errors(extracted).size())
        extracted.compiled.message = describe(agreed) + notes_on(job, extractor, extracted);
    const bool nvcc_knows_better =
        last.compiled.status == Status::invalid || (agreed.empty() && !own_errors(last).empty());
    return nvcc_knows_better ? by_route(last, "nvcc") : by_route(extracted, "extracted");
}

}  // namespace kernelab::jit
