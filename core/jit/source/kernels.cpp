#include "jit/source/kernels.hpp"

namespace kernelab::jit {
namespace {

/// The names that stand before `follower` in the declarations that hold `keyword`.
std::vector<std::string> declared_with(const SourceTree& tree, std::string_view keyword, std::string_view followers) {
    std::vector<std::string> names;
    for (const SourceFile& file : tree.files) {
        bool is_open = false;
        for (size_t at = 0; at + 1 < file.tokens.size(); ++at) {
            const Token& token = file.tokens[at];
            is_open = is_open || token == keyword;
            if (!is_open || token.text.starts_with("__") || !is_one_of(file.tokens[at + 1].text, followers)) continue;
            names.emplace_back(token.text);
            is_open = false;
        }
    }
    return names;
}

}  // namespace

std::vector<KernelDeclaration> kernels_in(const SourceTree& tree) {
    std::vector<KernelDeclaration> kernels;
    for (const std::string& name : declared_with(tree, "__global__", "(")) kernels.push_back({name});
    return kernels;
}

std::vector<std::string> device_variables_in(const SourceTree& tree) {
    return declared_with(tree, "__constant__", "[ = ;");
}

}  // namespace kernelab::jit
