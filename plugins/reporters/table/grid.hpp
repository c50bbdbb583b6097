#pragma once

#include "common/columns.hpp"
#include "table/screen.hpp"

namespace kernelab::plugin {

/// The rows of a section, in columns that fit a width. All its problems share them, so that they line up.
class Grid {
  public:
    Grid(const Section& section, const Texts& asked_metrics, size_t width);

    /// With one point a problem, the problem's axes are columns and it needs no title.
    bool shows_problems() const { return shows_problems_; }
    /// The settings did not fit beside the figures, and belong on a line of their own.
    bool omits_settings() const { return omits_settings_; }

    /// One or two lines.
    Texts heading() const;
    /// The rows count through the whole section. `mark` fills the margin.
    std::string row(size_t index, char mark) const;

  private:
    struct Column {
        std::string above, heading;
        Texts cells;
        bool right_aligned = false;
        Importance importance = Importance::essential;
        size_t width = 0;
    };
    using Columns = std::vector<Column>;

    static Column make_column(const std::string& heading, const Texts& cells, bool right_aligned);
    static Columns axis_columns(const Fields& rows, kernelab_role role, const Texts& except);
    static std::vector<Columns> ways_to_show_settings(const Section& section, const Fields& rows);
    static Columns figure_columns(const Section& section, const Texts& asked_metrics);
    /// Drops columns, up to this importance, until the rest fit. False if they never do.
    bool squeeze(size_t width, Importance most_to_drop);
    std::string line(char mark, const Texts& cells) const;

    Columns columns_;
    bool shows_problems_ = false;
    bool omits_settings_ = false;
};

}  // namespace kernelab::plugin
