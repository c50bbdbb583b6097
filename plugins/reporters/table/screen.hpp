#pragma once

#include "common/records.hpp"

namespace kernelab::plugin {

enum class Style { plain, bold, faint, good, bad, warning, best };

/// How many columns of a terminal the UTF-8 text takes.
size_t display_width(std::string_view text);

/// Lines of a given width, in colour or not.
class Screen {
  public:
    Screen(const Report& report, size_t width, bool colour) : report_(report), width_(width), colour_(colour) {}

    size_t width() const { return width_; }
    std::string paint(Style style, const std::string& text) const;

    /// The text must be printable already.
    void line(const std::string& text) const { report_ << text << "\n"; }

    /// Fills lines with the parts, which it makes printable and never breaks. The first line begins with `lead`,
    /// which may be painted and takes `indent` columns; the others are indented as far.
    void flow(const std::string& lead, size_t indent, const Texts& parts, Style style) const;
    /// The same for the words of a text.
    void paragraph(size_t indent, std::string_view text, Style style) const;

  private:
    const Report& report_;
    size_t width_;
    bool colour_;
};

}  // namespace kernelab::plugin
