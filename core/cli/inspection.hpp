// What `inspect` finds out about one kernel, and the ways to show it.
#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "cli/source_options.hpp"
#include "jit/compiled.hpp"
#include "jit/source/kernels.hpp"

namespace kernelab {

struct Inspection {
    std::string point;  ///< The variant and its axis values, if it comes from a config.
    std::string name;
    std::string place;  ///< "a.cu:3".
    std::vector<std::string> parameter_names;
    Architecture architecture;
    Compiled compiled;            ///< Its only kernel is this one.
    std::vector<int64_t> blocks;  ///< The block sizes to give occupancy for.
    int64_t dynamic_shared = 0;
    std::vector<std::string> notes;
};

/// Sets the place and the parameters' names.
void add_declaration(Inspection& inspection, const jit::SourceTree& tree, const jit::KernelDeclaration& declaration);

std::string to_text(const Inspection& inspection);
Json to_json(const Inspection& inspection);

/// The kernel's machine code. Throws Refusal if no disassembler is installed, and Error if it fails.
std::string disassembled(const Inspection& inspection);

}  // namespace kernelab
