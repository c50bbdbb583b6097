// The kernels, device variables and structs that a source declares, found without compiling it.
#pragma once

#include <string>
#include <vector>

#include "jit/source/outline.hpp"

namespace kernelab::jit {

struct KernelDeclaration {
    std::string name;  ///< With its namespaces.
    size_t file = 0;
    int line = 0;
    // As written: "typename T", "const float* x".
    std::vector<std::string> template_parameters, parameters;
    /// The template arguments with which the source itself launches or instantiates it: "float, 32".
    std::vector<std::string> instances;
    NameSet uses;
    std::span<const Token> tokens;  ///< In the tree.

    /// "add(float* x, int n)", which names one of several overloads.
    std::string signature() const;
};

/// Those with a body, in order, whichever of them the preprocessor may drop.
std::vector<KernelDeclaration> kernels_in(const SourceTree& tree, const Outline& outline);

/// The first that a config's "sum<float>" or "add(int)" could mean, or else one with that name and nothing more.
KernelDeclaration find_kernel(const std::vector<KernelDeclaration>& kernels, const std::string& name);

std::vector<std::string> device_variables_in(const Outline& outline);

/// The data members of the struct with this unqualified name.
std::vector<std::string> fields_of(const Outline& outline, const std::string& type);

/// The definition of a macro or of a constant outside any function, with macros expanded: "33 * 1024". Empty if none.
std::string constant_text(const SourceTree& tree, const Outline& outline, const std::string& name);

/// "x" for "const float* x", and nothing for "unsigned int".
std::string parameter_name(const std::string& parameter);

}  // namespace kernelab::jit
