#include "jit/source/tokens.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace kernelab::jit {
namespace {

bool is_word_part(char c) { return is_name_part(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80; }

class Lexer {
  public:
    Lexer(std::string_view text, bool with_directives) : text_(text), with_directives_(with_directives) {}

    std::vector<Token> run() {
        std::vector<Token> tokens;
        bool starts_line = true;
        while (skip_blanks(), at_ < text_.size()) {
            const size_t start = at_;
            if (peek() == '\n') {
                ++at_;
                starts_line = true;
                continue;
            }
            const Token::Kind kind = with_directives_ && starts_line && peek() == '#' ? directive() : token();
            tokens.push_back({kind, text_.substr(start, at_ - start)});
            starts_line = false;
        }
        return tokens;
    }

  private:
    char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
    bool sees(std::string_view what) const { return text_.substr(at_).starts_with(what); }
    bool in_line() const { return at_ < text_.size() && peek() != '\n'; }

    void skip_past(std::string_view closer) {
        const size_t found = text_.find(closer, at_);
        at_ = found == std::string_view::npos ? text_.size() : found + closer.size();
    }

    /// Skips a backslash that ends its line.
    bool skip_splice() {
        if (peek() != '\\') return false;
        const size_t end = text_.find_first_not_of(" \t", at_ + 1);
        if (end == std::string_view::npos || text_[end] != '\n') return false;
        at_ = end + 1;
        return true;
    }

    /// Stops at the end of a line.
    void skip_blanks() {
        while (in_line()) {
            if (sees("/*")) {
                at_ += 2;
                skip_past("*/");
            } else if (sees("//")) {
                while (in_line())
                    if (!skip_splice()) ++at_;
            } else if (static_cast<unsigned char>(peek()) <= ' ') {
                ++at_;
            } else if (!skip_splice()) {
                return;
            }
        }
    }

    Token::Kind directive() {
        while (skip_blanks(), in_line()) token();
        return Token::directive;
    }

    Token::Kind token() {
        if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return number();
        if (is_word_part(peek())) return word();
        if (peek() == '"' || peek() == '\'') return quoted();
        at_ += sees("::") || sees("->") ? 2 : 1;
        return Token::punctuation;
    }

    Token::Kind number() {
        while (is_name_part(peek()) || peek() == '.' || (peek() == '\'' && is_name_part(peek(1)))) ++at_;
        return Token::number;
    }

    Token::Kind word() {
        const size_t start = at_;
        while (is_word_part(peek())) ++at_;
        if (peek() != '"' || !is_one_of(text_.substr(start, at_ - start), "R LR uR UR u8R")) return Token::name;
        constexpr size_t longest_delimiter = 16;
        const size_t length = text_.substr(at_ + 1, longest_delimiter + 1).find('(');
        if (length == std::string_view::npos) return Token::name;
        skip_past(")" + std::string(text_.substr(at_ + 1, length)) + '"');
        return Token::literal;
    }

    /// One that is not closed ends with its line, as the apostrophe in `#error don't` does.
    Token::Kind quoted() {
        const char quote = text_[at_++];
        while (in_line() && peek() != quote)
            if (!skip_splice()) at_ = std::min(at_ + (peek() == '\\' ? 2 : 1), text_.size());
        if (in_line()) ++at_;
        return Token::literal;
    }

    std::string_view text_;
    bool with_directives_;
    size_t at_ = 0;
};

/// Keeps the ASCII characters, which is all that code is made of.
std::string narrowed(std::string_view utf16) {
    const size_t low = utf16[0] == '\xff' ? 0 : 1;
    std::string text;
    for (size_t at = 2; at + 1 < utf16.size(); at += 2) text += utf16[at + 1 - low] == '\0' ? utf16[at + low] : '?';
    return text;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) { return Lexer(text, true).run(); }

std::vector<Token> directive_words(const Token& directive) { return Lexer(directive.text.substr(1), false).run(); }

size_t closer_of(std::span<const Token> tokens, size_t open) {
    const bool is_angle = tokens[open] == "<";
    int depth = 0, angles = 0;
    for (size_t at = open; at < tokens.size(); ++at) {
        if (tokens[at].kind != Token::punctuation || tokens[at].text.size() != 1) continue;
        const char c = tokens[at].text[0];
        if (c == '(' || c == '[' || c == '{') ++depth;
        if ((c == ')' || c == ']' || c == '}') && --depth <= 0 && !is_angle) return at;
        if (!is_angle || depth > 0) continue;
        if (depth < 0 || c == ';') break;
        if (c == '<' && (at == open || tokens[at - 1].kind == Token::name)) ++angles;
        if (c == '>' && --angles == 0) return at;
    }
    return tokens.size();
}

std::vector<std::span<const Token>> split_at_commas(std::span<const Token> tokens) {
    std::vector<std::span<const Token>> parts;
    size_t start = 0;
    for (size_t at = 0; at < tokens.size(); ++at) {
        const bool opens =
            is_one_of(tokens[at].text, "( [ {") || (tokens[at] == "<" && at > 0 && tokens[at - 1].kind == Token::name);
        if (const size_t close = opens ? closer_of(tokens, at) : tokens.size(); close < tokens.size()) at = close;
        if (tokens[at] != ",") continue;
        parts.push_back(tokens.subspan(start, at - start));
        start = at + 1;
    }
    if (start < tokens.size()) parts.push_back(tokens.subspan(start));
    return parts;
}

std::string spelt(std::span<const Token> tokens) {
    std::string text;
    for (size_t at = 0; at < tokens.size(); ++at) {
        const bool after_word =
            at > 0 && (tokens[at - 1].kind != Token::punctuation || is_one_of(tokens[at - 1].text, "* & >"));
        if ((after_word && tokens[at].kind != Token::punctuation) || (at > 0 && tokens[at - 1] == ",")) text += ' ';
        text += tokens[at].text;
    }
    return text;
}

std::string normalized_text(std::string_view bytes) {
    if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
    const bool is_utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
    std::string text = replace_all(is_utf16 ? narrowed(bytes) : std::string(bytes), "\r\n", "\n");
    for (char& c : text) {
        if (c == '\r') c = '\n';
        if (c == '\0' || c == '\x1a') c = ' ';
    }
    if (!text.ends_with('\n')) text += '\n';
    return text;
}

bool is_one_of(std::string_view word, std::string_view list) {
    if (word.empty()) return false;
    for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
        const size_t end = at + word.size();
        if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
    }
    return false;
}

}  // namespace kernelab::jit
