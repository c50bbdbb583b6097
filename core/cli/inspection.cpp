#include "cli/inspection.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "device/occupancy.hpp"
#include "jit/toolkit.hpp"

namespace kernelab {
namespace {

std::string parameter_name(const Inspection& inspection, size_t index) {
    return index < inspection.parameter_names.size() ? inspection.parameter_names[index] : "";
}

std::string signature(const Inspection& inspection) {
    if (inspection.compiled.kernels.empty() || inspection.place.empty()) return inspection.name;
    std::vector<std::string> parameters;
    for (const TypeInfo& type : inspection.compiled.kernels[0].parameters)
        parameters.emplace_back(trim(type.name + ' ' + parameter_name(inspection, parameters.size())));
    const std::string& name = inspection.name;
    return formatted("{}({})", name.ends_with(')') ? name.substr(0, name.find('(')) : name, join(parameters, ", "));
}

Occupancy occupancy_at(const Inspection& inspection, int64_t block) {
    const KernelInfo& kernel = inspection.compiled.kernels[0];
    if (kernel.max_threads > 0 && block > kernel.max_threads) return {0, 0, "launch bounds"};
    return occupancy(inspection.architecture.device, block, kernel.registers,
                     kernel.static_shared + inspection.dynamic_shared);
}

std::string indented(std::string_view text) {
    return text.empty() ? "" : "  " + replace_all(std::string(trim(text)), "\n", "\n  ") + '\n';
}

std::string resources(const Inspection& inspection) {
    const KernelInfo& kernel = inspection.compiled.kernels[0];
    std::string text = counted(kernel.registers, "register");
    if (!inspection.place.empty())
        text += kernel.spill_bytes == 0 ? ", no spills" : formatted(", {} of spills", human_bytes(kernel.spill_bytes));
    if (kernel.stack_bytes > 0) text += formatted(", {} of stack", human_bytes(kernel.stack_bytes));
    if (kernel.static_shared > 0) text += formatted(", {} of static shared memory", human_bytes(kernel.static_shared));
    if (inspection.dynamic_shared > 0)
        text += formatted(", {} of dynamic shared memory", human_bytes(inspection.dynamic_shared));
    if (kernel.static_shared + inspection.dynamic_shared == 0) text += ", no shared memory";
    if (kernel.max_threads > 0) text += formatted(", at most {} threads a block", kernel.max_threads);
    return text;
}

}  // namespace

void add_declaration(Inspection& inspection, const jit::SourceTree& tree, const jit::KernelDeclaration& declaration) {
    inspection.place = tree.files[declaration.file].name;
    if (declaration.line > 0) inspection.place += formatted(":{}", declaration.line);
    for (const std::string& parameter : declaration.parameters)
        inspection.parameter_names.push_back(jit::parameter_name(parameter));
}

std::string to_text(const Inspection& inspection) {
    const Compiled& compiled = inspection.compiled;
    std::vector<std::string> about = {inspection.place, inspection.architecture.name};
    if (!compiled.route.empty()) about.push_back("route: " + compiled.route);
    std::erase(about, "");

    std::string text = signature(inspection) + '\n' + indented(inspection.point) + indented(join(about, ", "));
    for (const std::string& note : inspection.notes) text += indented("note: " + note);
    if (compiled.status != Status::ok)
        return text + indented(formatted("{}: {}", to_string(compiled.status), compiled.message));

    text += indented(resources(inspection)) + "  block  blocks/SM  occupancy  limited by\n";
    for (const int64_t block : inspection.blocks) {
        const Occupancy result = occupancy_at(inspection, block);
        text += formatted("  {:5}  {:9}  {:8.0f}%  {}\n", block, result.blocks_per_sm, 100 * result.fraction,
                          result.limiter);
    }
    return text;
}

Json to_json(const Inspection& inspection) {
    const Compiled& compiled = inspection.compiled;
    Json json;
    json.set("kernel", inspection.name).set("point", inspection.point).set("place", inspection.place);
    json.set("arch", inspection.architecture.name).set("status", to_string(compiled.status));
    json.set("message", compiled.message).set("route", compiled.route).set("notes", Json::array_of(inspection.notes));
    if (compiled.status != Status::ok) return json;

    const KernelInfo& kernel = compiled.kernels[0];
    Json parameters = Json::array(), rows = Json::array();
    for (const TypeInfo& type : kernel.parameters)
        parameters.push(
            Json().set("name", parameter_name(inspection, parameters.items().size())).set("type", type.name));
    for (const int64_t block : inspection.blocks) {
        const Occupancy result = occupancy_at(inspection, block);
        Json row;
        row.set("block", block).set("blocks_per_sm", result.blocks_per_sm);
        rows.push(row.set("occupancy", result.fraction).set("limiter", result.limiter));
    }
    json.set("mangled", kernel.mangled).set("parameters", parameters).set("registers", kernel.registers);
    json.set("spill_bytes", kernel.spill_bytes).set("stack_bytes", kernel.stack_bytes);
    json.set("static_shared", kernel.static_shared).set("dynamic_shared", inspection.dynamic_shared);
    return json.set("max_threads", kernel.max_threads).set("occupancy", rows);
}

std::string disassembled(const Inspection& inspection) {
    const std::optional<fs::path> nvdisasm = find_toolkit_program("nvdisasm");
    if (!nvdisasm)
        throw Refusal(
            "--sass needs nvdisasm, which is neither in the toolkit nor on PATH; conda-forge's cuda-nvdisasm has it");
    const TempFolder folder;
    write_file_atomically(folder.path() / "kernel.cubin", inspection.compiled.cubin);
    const CommandResult result = run_command({{*nvdisasm, "--print-code", "kernel.cubin"}, folder.path()});
    if (!result.exit.success()) throw Error(formatted("nvdisasm {}: {}", result.exit.describe(), trim(result.output)));

    // Each kernel has a section of its own, under a ruled line.
    const std::string& code = result.output;
    const size_t label = code.find("\n.text." + inspection.compiled.kernels[0].mangled + ":");
    if (label == std::string::npos) return code;
    return std::string(trim(code.substr(label, code.find("\n//-----", label) - label))) + '\n';
}

}  // namespace kernelab
