// CUDA C++ as tokens, before preprocessing. Any bytes are accepted.
#pragma once

#include <span>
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

/// 1 for an opening parenthesis or brace, -1 for a closing one, and otherwise 0.
inline int nesting_step(const Token& token) {
    return static_cast<int>(token == "{" || token == "(") - static_cast<int>(token == "}" || token == ")");
}

/// Where the (, [, { or template's < at `open` is closed, or the number of tokens if it never is.
size_t closer_of(std::span<const Token> tokens, size_t open);

/// The parts between the commas that no bracket encloses. Template brackets count.
std::vector<std::span<const Token>> split_at_commas(std::span<const Token> tokens);

/// The tokens as people space them: "const float* a[4]".
std::string spelt(std::span<const Token> tokens);

/// A file's bytes with the same lines, but without a byte-order mark, UTF-16, carriage returns or NULs.
std::string normalized_text(std::string_view bytes);

/// Whether `word` is in a list that spaces separate.
bool is_one_of(std::string_view word, std::string_view list);

}  // namespace kernelab::jit
