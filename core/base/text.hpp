// String helpers. None depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernelab {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_name_start(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
constexpr bool is_name_part(char c) { return is_name_start(c) || is_digit(c); }
bool is_identifier(std::string_view text);

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

/// The whole text as a number, or nothing.
std::optional<int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

/// The candidate that `word` is most likely a misspelling of, if any is near.
std::optional<std::string> nearest_spelling(std::string_view word, const std::vector<std::string>& candidates);

/// The end of a message about an unknown name: "; did you mean 'block'?", or else "; the choices are a, b, c".
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

/// "512 B", "1.5 MiB".
std::string human_bytes(uint64_t bytes);

/// "1 point", "3 points".
std::string counted(uint64_t count, std::string_view noun);

/// The word as a POSIX shell must be given it.
std::string shell_quote(std::string_view word);

}  // namespace kernelab
