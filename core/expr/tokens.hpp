#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "expr/value.hpp"

namespace kernelab::expr {

struct Token {
    enum class Kind { literal, name, symbol, end };

    Kind kind;
    std::string text;  ///< Keywords are symbols, and && || ! are spelt as and, or, not.
    Value value;
};

/// The last token is `end`. Throws Error.
std::vector<Token> tokenize(std::string_view text);

/// Whether expressions give the word a meaning of their own, so that it cannot be a name.
bool is_keyword(std::string_view word);

}  // namespace kernelab::expr
