#include "record/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/error.hpp"

namespace kernelab {
namespace {

double quantile(const std::vector<double>& sorted, double fraction) {
    const double place = fraction * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<size_t>(place);
    const size_t above = std::min(below + 1, sorted.size() - 1);
    return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

/// How many samples at each end lie outside the interval. The number of samples below the true median is binomial,
/// whatever their distribution, so this is the largest k with P(at most k below) <= 2.5%.
size_t samples_outside_interval(size_t count) {
    const auto n = static_cast<double>(count);
    double log_term = -n * std::log(2.0), tail = std::exp(log_term);
    for (size_t k = 0;; ++k) {
        log_term += std::log((n - static_cast<double>(k)) / static_cast<double>(k + 1));
        tail += std::exp(log_term);
        if (tail > 0.025) return k;
    }
}

}  // namespace

Summary summarize(std::span<const double> samples) {
    if (samples.empty()) throw Error("there are no samples to summarise");
    std::vector<double> sorted(samples.begin(), samples.end());
    std::sort(sorted.begin(), sorted.end());
    const double median = quantile(sorted, 0.5);
    const size_t outside = samples_outside_interval(sorted.size());
    return {.median = median,
            .min = sorted.front(),
            .max = sorted.back(),
            .low = sorted[outside],
            .high = sorted[sorted.size() - 1 - outside],
            .spread = median == 0 ? 0 : (quantile(sorted, 0.75) - quantile(sorted, 0.25)) / std::abs(median)};
}

}  // namespace kernelab
