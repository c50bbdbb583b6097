#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kernelab::sim::ptx {

struct Token {
    enum Kind : uint8_t {
        end,
        word,       ///< A name or an opcode, dots included: "%tid.x", "ld.global.f32".
        directive,  ///< Starts with a dot and stops before the next: ".reg", ".b32".
        number,
        string,  ///< Without its quotes.
        symbol,  ///< Any other single character.
    };

    Kind kind = end;
    std::string_view text;
};

/// PTX text as tokens, with one of look-ahead. The text outlives the tokens.
class Lexer {
  public:
    explicit Lexer(std::string_view text) : text_(text) { advance(); }

    const Token& peek() const { return next_; }
    bool at(std::string_view text) const { return next_.kind != Token::string && next_.text == text; }

    /// Fails at the end of the text, so that no loop can run past it.
    Token take();
    bool accept(std::string_view text);
    void expect(std::string_view text);
    std::string_view expect(Token::Kind kind, const char* what);

    /// Throws PointFailure(skipped), with the line of the PTX.
    [[noreturn]] void fail(const std::string& problem) const;

  private:
    void advance();
    void skip_blanks();
    size_t end_of_word(bool with_dots) const;
    size_t end_of_number() const;

    std::string_view text_;
    size_t position_ = 0;
    Token next_;
};

}  // namespace kernelab::sim::ptx
