#include "table/grid.hpp"

#include <algorithm>

namespace kernelab::plugin {
namespace {

constexpr size_t gap = 2;

template <class Cell>
Texts cells_of(const Fields& rows, Cell cell) {
    Texts cells;
    for (const Field record : rows) cells.push_back(cell(record));
    return cells;
}

size_t filled(const Texts& cells) { return cells.size() - std::count(cells.begin(), cells.end(), ""); }

}  // namespace

Grid::Column Grid::make_column(const std::string& heading, const Texts& cells, bool right_aligned) {
    Column column{.heading = printable(heading), .right_aligned = right_aligned};
    for (const std::string& cell : cells) {
        column.cells.push_back(printable(cell));
        column.width = std::max(column.width, display_width(column.cells.back()));
    }
    const size_t space = column.heading.rfind(' ');
    if (space != std::string::npos && space > 2 && display_width(column.heading) > std::max<size_t>(column.width, 9)) {
        column.above = column.heading.substr(0, space);
        column.heading.erase(0, space + 1);
    }
    column.width = std::max({column.width, display_width(column.above), display_width(column.heading)});
    return column;
}

Grid::Columns Grid::axis_columns(const Fields& rows, kernelab_role role, const Texts& except) {
    Columns columns;
    for (const std::string& key : keys_of(rows, role)) {
        if (contains(except, key)) continue;
        columns.push_back(make_column(
            key, cells_of(rows, [&](Field record) { return record.find(role, key.c_str()).display(); }), true));
    }
    return columns;
}

/// A column an axis, or one for them all: the narrower first, unless most cells would be empty.
std::vector<Grid::Columns> Grid::ways_to_show_settings(const Section& section, const Fields& rows) {
    const Columns apart = axis_columns(rows, KERNELAB_TUNE, section.fixed_axes);
    if (apart.size() <= 1) return {apart};
    const Columns together = {make_column(
        "settings", cells_of(rows, [&](Field record) { return axes_text(record, KERNELAB_TUNE, section.fixed_axes); }),
        false)};
    size_t cells = 0;
    for (const Column& column : apart) cells += filled(column.cells);
    if (2 * cells > apart.size() * filled(together[0].cells)) return {apart, together};
    return {together, apart};
}

Grid::Columns Grid::figure_columns(const Section& section, const Texts& asked_metrics) {
    Columns columns;
    for (const MetricColumn& metric : metric_columns(section, asked_metrics)) {
        Texts cells;
        for (const ProblemView& view : section.problems)
            for (const Field record : view.rows) cells.push_back(metric.cell(record, view));
        columns.push_back(make_column(metric.heading, cells, true));
        columns.back().importance = metric.importance;
    }
    const Texts notes = cells_of(section.rows(), [](Field record) { return join(notes_of(record), ", "); });
    if (filled(notes) > 0) columns.push_back(make_column("", notes, false));
    return columns;
}

Grid::Grid(const Section& section, const Texts& asked_metrics, size_t width) {
    const Fields rows = section.rows();
    shows_problems_ = section.one_point_a_problem();
    Columns names = shows_problems_ ? axis_columns(rows, KERNELAB_PROBLEM, {}) : Columns{};
    names.push_back(
        make_column("variant", cells_of(rows, [](Field record) { return record["variant"].display(); }), false));
    const Columns figures = figure_columns(section, asked_metrics);
    const auto arrange = [&](const Columns& settings) {
        columns_ = names;
        columns_.insert(columns_.end(), settings.begin(), settings.end());
        columns_.insert(columns_.end(), figures.begin(), figures.end());
    };

    for (const Columns& settings : ways_to_show_settings(section, rows)) {
        arrange(settings);
        if (squeeze(width, Importance::useful)) return;
    }
    omits_settings_ = true;
    arrange({});
    squeeze(width, Importance::major);
}

bool Grid::squeeze(size_t width, Importance most_to_drop) {
    while (true) {
        size_t needed = 0;
        for (const Column& column : columns_) needed += gap + column.width;
        if (needed <= width) return true;
        const auto victim = std::min_element(columns_.rbegin(), columns_.rend(), [](const Column& a, const Column& b) {
            return a.importance < b.importance;
        });
        if (victim->importance > most_to_drop) return false;
        columns_.erase(std::next(victim).base());
    }
}

std::string Grid::line(char mark, const Texts& cells) const {
    std::string text;
    for (size_t index = 0; index < columns_.size(); ++index) {
        const std::string padding(columns_[index].width - display_width(cells[index]), ' ');
        text.append(gap, ' ').append(columns_[index].right_aligned ? padding + cells[index] : cells[index] + padding);
    }
    text[0] = mark;
    text.erase(text.find_last_not_of(' ') + 1);
    return text;
}

Texts Grid::heading() const {
    Texts above, headings;
    for (const Column& column : columns_) {
        above.push_back(column.above);
        headings.push_back(column.heading);
    }
    if (filled(above) == 0) return {line(' ', headings)};
    return {line(' ', above), line(' ', headings)};
}

std::string Grid::row(size_t index, char mark) const {
    Texts cells;
    for (const Column& column : columns_) cells.push_back(column.cells[index]);
    return line(mark, cells);
}

}  // namespace kernelab::plugin
