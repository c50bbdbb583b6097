#include "expr/value.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/format.hpp"

namespace kernelab::expr {

double to_real(const Value& value) {
    if (const auto* real = std::get_if<double>(&value)) return *real;
    return static_cast<double>(to_integer(value));
}

int64_t to_integer(const Value& value) {
    if (const auto* integer = std::get_if<int64_t>(&value)) return *integer;
    if (const auto* truth = std::get_if<bool>(&value)) return *truth ? 1 : 0;
    const auto* real = std::get_if<double>(&value);
    if (std::holds_alternative<std::string>(value))
        throw Error(
            describe(value) +
            " is not a number; an axis takes constant arithmetic such as 16 * 2**20, and derived values go in [let]");
    if (real == nullptr) throw Error(describe(value) + " is not a number");
    if (!(*real >= -0x1p63 && *real < 0x1p63)) throw Error(formatted("{} does not fit a 64-bit integer", *real));
    if (*real != std::trunc(*real))
        throw Error(formatted("{} is not a whole number; round up with ceil_div(a, b), or down with a // b", *real));
    return static_cast<int64_t>(*real);
}

bool to_truth(const Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) return !text->empty();
    return to_real(value) != 0;
}

std::string to_text(const Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) return *text;
    if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
    if (const auto* integer = std::get_if<int64_t>(&value)) return std::to_string(*integer);
    if (const auto* buffer = std::get_if<BufferRef>(&value)) return buffer->name;
    if (std::holds_alternative<Null>(value)) return "null";
    const std::string digits = formatted("{}", std::get<double>(value));
    return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
}

std::string describe(const Value& value) {
    if (std::holds_alternative<std::string>(value)) return formatted("the text '{}'", to_text(value));
    if (std::holds_alternative<BufferRef>(value)) return formatted("the buffer '{}'", to_text(value));
    return to_text(value);
}

Json to_json(const Value& value) {
    if (const auto* truth = std::get_if<bool>(&value)) return *truth;
    if (const auto* integer = std::get_if<int64_t>(&value)) return *integer;
    if (const auto* real = std::get_if<double>(&value); real != nullptr && std::isfinite(*real)) return *real;
    return to_text(value);
}

}  // namespace kernelab::expr
