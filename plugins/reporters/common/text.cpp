#include "common/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace kernelab::plugin {
namespace {

std::string digits_of(double value, std::chars_format format, int precision) {
    char digits[400];
    return {digits, std::to_chars(digits, digits + sizeof digits, value, format, precision).ptr};
}

std::string hex_escape(unsigned char code) {
    constexpr std::string_view hex = "0123456789abcdef";
    return {'\\', 'x', hex[code / 16], hex[code % 16]};
}

}  // namespace

std::string join(const Texts& parts, std::string_view separator) {
    std::string joined;
    for (size_t index = 0; index < parts.size(); ++index)
        joined.append(index > 0 ? separator : "").append(parts[index]);
    return joined;
}

Texts split(std::string_view text, char separator) {
    Texts parts;
    while (!text.empty()) {
        const size_t length = std::min(text.find(separator), text.size());
        if (length > 0) parts.emplace_back(text.substr(0, length));
        text.remove_prefix(std::min(length + 1, text.size()));
    }
    return parts;
}

bool contains(const Texts& texts, std::string_view text) {
    return std::find(texts.begin(), texts.end(), text) != texts.end();
}

void add_once(Texts& texts, std::string_view text) {
    if (!contains(texts, text)) texts.emplace_back(text);
}

std::string printable(std::string_view text) {
    std::string shown;
    for (size_t index = 0; index < text.size(); ++index) {
        const auto byte = static_cast<unsigned char>(text[index]);
        // U+0080 to U+009F are control characters too.
        if (byte == 0xc2 && index + 1 < text.size() && static_cast<unsigned char>(text[index + 1]) < 0xa0) {
            shown += hex_escape(text[++index]);
        } else if (byte < 0x20 || byte == 0x7f) {
            shown += byte == '\n' ? "\\n" : hex_escape(byte);
        } else {
            shown += text[index];
        }
    }
    return shown;
}

Texts printable_lines(std::string_view text) {
    Texts lines = split(text, '\n');
    for (std::string& line : lines) {
        if (line.back() == '\r') line.pop_back();
        std::replace(line.begin(), line.end(), '\t', ' ');
        line = printable(line);
    }
    return lines;
}

std::string fixed(double value, int decimals) { return digits_of(value, std::chars_format::fixed, decimals); }

std::string significant(double value, int digits) {
    const double size = std::abs(value);
    if (size == 0) return "0";
    if (!(size >= 1e-4 && size < 1e9)) return digits_of(value, std::chars_format::scientific, std::min(digits - 1, 2));
    return fixed(value, std::max(0, digits - 1 - static_cast<int>(std::floor(std::log10(size)))));
}

std::string grouped(double count) {
    std::string digits = fixed(count, 0);
    const size_t sign = count < 0 ? 1 : 0;
    for (size_t place = digits.size(); place > 3 + sign;) digits.insert(place -= 3, ",");
    return digits;
}

std::string counted(size_t count, std::string_view noun) {
    return grouped(static_cast<double>(count)) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string duration(double time_us, double scale_us) {
    if (scale_us >= 1e6) return significant(time_us / 1e6, 4) + " s";
    if (scale_us >= 1e3) return significant(time_us / 1e3, 4) + " ms";
    return significant(time_us, time_us < 10 ? 3 : 4) + " µs";
}

}  // namespace kernelab::plugin
