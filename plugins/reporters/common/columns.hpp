// Which figures deserve a column, and how each is written.
#pragma once

#include "common/overview.hpp"

namespace kernelab::plugin {

/// When a table is too wide, its least important columns go first.
enum class Importance { minor, useful, major, essential };

struct MetricColumn {
    enum class Form { time, interval, ratio, percent, count, bytes, plain, thousands, prefixed };

    std::string key;
    std::string heading;  ///< A narrow table may break it at its last space.
    Form form;
    Importance importance;

    /// Empty if the record has no such figure.
    std::string cell(Field record, const ProblemView& view) const;
};

/// The columns that say something about the section's rows. Metrics that its claims are about, and those in `asked`,
/// are essential.
std::vector<MetricColumn> metric_columns(const Section& section, const Texts& asked);

/// "dram__bytes.sum = 1,024", for each counter that a profiler added to the record.
Texts profiler_counters(Field record);

}  // namespace kernelab::plugin
