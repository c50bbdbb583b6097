#include "jit/nvcc.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "jit/probes.hpp"

namespace kernelab::jit {
namespace {

/// nvcc has no name expressions. A device variable that holds the address makes the PTX say the mangled name:
/// `.global .u64 __kernelab_name_0 = generic(table);`
std::string name_holders(const std::vector<std::string>& expressions) {
    std::string code = "#line 1 \"__nv_name_map\"\n";
    for (size_t at = 0; at < expressions.size(); ++at)
        code += formatted("__device__ const volatile void* __kernelab_name_{} = (const volatile void*)({});\n", at,
                          expressions[at]);
    return code;
}

std::string held_name(const std::string& ptx, size_t index) {
    const std::string holder = formatted("__kernelab_name_{} = ", index);
    const size_t at = ptx.find(holder);
    if (at == std::string::npos) throw Error("nvcc's PTX does not name a kernel or variable that was asked for");
    std::string name = ptx.substr(at + holder.size(), ptx.find_first_of(");", at) - at - holder.size());
    return name.substr(name.find('(') + 1);
}

}  // namespace

CompilerOutput compile_with_nvcc(const fs::path& nvcc, const Job& job, const Program& program) {
    const std::vector<Probe> probes = probes_for(job.request);
    const std::vector<std::string> expressions = probe_expressions(probes);
    const TempFolder folder;
    // Deep enough that a header named "../x.h" stays inside.
    const fs::path work = folder.path() / "a/b/c/d";
    write_file_atomically(work / "__kernelab_main.cu", program.main + probes_code(probes) + name_holders(expressions));
    for (const auto& [name, text] : program.headers)
        if (const fs::path path = (work / name).lexically_normal(); path.native().starts_with(folder.path().native()))
            write_file_atomically(path, text);

    SpawnOptions spawn{{nvcc, "--cubin", "--keep", "--gpu-architecture=" + job.arch, "--ptxas-options=-v", "-I.",
                        "--expt-relaxed-constexpr", "--extended-lambda", "-Wno-deprecated-gpu-targets"},
                       work,
                       {"LC_ALL=C", "TMPDIR=" + folder.path().string()}};
    std::vector<std::string>& command = spawn.command;
    command.insert(command.end(), program.options.begin(), program.options.end());
    const auto is_standard = [](const std::string& option) { return option.starts_with("--std="); };
    if (std::none_of(command.begin(), command.end(), is_standard)) command.emplace_back("--std=c++17");
    if (job.request.with_ptx) command.emplace_back("-lineinfo");
    command.emplace_back("__kernelab_main.cu");

    const CommandResult result = run_command(spawn);
    if (result.exit.signal != 0) throw Error("nvcc " + result.exit.describe());
    CompilerOutput output{result.exit.success(), result.output};
    if (!output.succeeded) return output;
    output.cubin = read_file(work / "__kernelab_main.cubin");
    output.ptx = read_file(work / "__kernelab_main.ptx");
    for (size_t at = 0; at < expressions.size(); ++at) output.mangled.push_back(held_name(output.ptx, at));
    return output;
}

}  // namespace kernelab::jit
