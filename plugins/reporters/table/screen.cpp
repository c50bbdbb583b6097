#include "table/screen.hpp"

namespace kernelab::plugin {
namespace {

/// Combining accents take no column; East Asian scripts and emoji take two.
size_t width_of(char32_t code) {
    const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
    if (within(0x300, 0x36f)) return 0;
    const bool wide =
        within(0x2e80, 0xa4cf) || within(0xac00, 0xd7a3) || within(0xff00, 0xff60) || within(0x1f300, 0x1faff);
    return wide ? 2 : 1;
}

}  // namespace

size_t display_width(std::string_view text) {
    size_t width = 0;
    for (size_t index = 0; index < text.size();) {
        const auto first = static_cast<unsigned char>(text[index++]);
        const int following = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : first >= 0xc0 ? 1 : 0;
        char32_t code = first & (0x7f >> following);
        for (int byte = 0; byte < following && index < text.size(); ++byte) code = code << 6 | (text[index++] & 0x3f);
        width += width_of(code);
    }
    return width;
}

std::string Screen::paint(Style style, const std::string& text) const {
    static const char* const codes[] = {"", "1", "2", "32", "1;31", "33", "1;32"};
    if (!colour_ || style == Style::plain || text.empty()) return text;
    return std::string("\x1b[") + codes[static_cast<int>(style)] + "m" + text + "\x1b[0m";
}

void Screen::flow(const std::string& lead, size_t indent, const Texts& parts, Style style) const {
    std::string start = lead;
    std::string text;
    for (const std::string& raw : parts) {
        const std::string part = printable(raw);
        if (!text.empty() && indent + display_width(text) + 1 + display_width(part) > width_) {
            line(start + paint(style, text));
            start.assign(indent, ' ');
            text.clear();
        }
        text += (text.empty() ? "" : " ") + part;
    }
    if (!text.empty()) line(start + paint(style, text));
}

void Screen::paragraph(size_t indent, std::string_view text, Style style) const {
    flow(std::string(indent, ' '), indent, split(join(printable_lines(text), " "), ' '), style);
}

}  // namespace kernelab::plugin
