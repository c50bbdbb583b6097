// CUDA C++ as tokens, before preprocessing. Any bytes are accepted.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernelab::jit {

struct Token {
    /// A directive is one token, from its # to the end of its last line. Punctuation is one character, or :: or ->.
    enum Kind { name, number, literal, punctuation, directive };

    Kind kind;
    std::string_view text;  ///< A part of the text that was given.

    bool operator==(std::string_view other) const { return text == other; }
};

/// Skips comments and white space.
std::vector<Token> tokenize(std::string_view text);

/// The tokens that follow a directive's #.
std::vector<Token> directive_words(const Token& directive);

/// A file's bytes with the same lines, but without a byte-order mark, UTF-16, carriage returns or NULs.
std::string normalized_text(std::string_view bytes);

/// Whether `word` is in a list that spaces separate.
bool is_one_of(std::string_view word, std::string_view list);

}  // namespace kernelab::jit
