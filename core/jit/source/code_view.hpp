#pragma once

#include <span>
#include <vector>

#include "jit/source/tokens.hpp"

namespace kernelab::jit {

/// A file's code as one sequence whose brackets match, whatever its conditionals select. It lacks the directives,
/// the branches that no CUDA compile on Linux takes (#if 0, #ifdef _WIN32), and the alternatives to a branch that
/// opens or closes more brackets than it matches.
struct CodeView {
    explicit CodeView(std::span<const Token> all);

    std::vector<Token> tokens;
    std::vector<size_t> origins;    ///< Each token's index among all.
    std::vector<bool> conditional;  ///< Whether it stands under an #if of unknown outcome, include guards aside.
};

}  // namespace kernelab::jit
