#pragma once

#include <string>
#include <vector>

#include "jit/source/source_tree.hpp"

namespace kernelab::jit {

struct KernelDeclaration {
    std::string name;
    std::vector<std::string> template_parameters;

    std::string signature() const { return name; }
};

std::vector<KernelDeclaration> kernels_in(const SourceTree& tree);
std::vector<std::string> device_variables_in(const SourceTree& tree);

}  // namespace kernelab::jit
