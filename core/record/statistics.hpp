#pragma once

#include <span>

namespace kernelab {

/// Robust statistics of timing samples.
struct Summary {
    double median = 0;
    double min = 0, max = 0;
    /// A 95% confidence interval of the median, from order statistics; the whole range for a handful of samples.
    double low = 0, high = 0;
    /// The interquartile range over the median.
    double spread = 0;
};

/// Needs at least one sample.
Summary summarize(std::span<const double> samples);

}  // namespace kernelab
