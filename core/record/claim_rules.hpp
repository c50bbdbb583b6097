// When two readings of a metric support a claim. docs/claims.md states these rules for users.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "record/claims.hpp"
#include "record/record.hpp"

namespace kernelab {

/// A metric of one point, and the range in which its true value lies. A count has no width.
struct Reading {
    double value = 0;
    double low = 0, high = 0;
    bool timed = false;
};

/// The metric is a time, or a rate computed from one.
bool is_timed(std::string_view metric);

/// The record must have the metric.
Reading read_metric(const Record& record, std::string_view metric);

/// A verdict, and the two readings that decided it, as positions in the judged list.
struct Ruling {
    Verdict verdict = Verdict::untested;
    std::optional<double> ratio;  ///< None when it would divide by zero.
    size_t first = 0, second = 0;
};

/// The last reading exceeds the first, by the factor if one is given, and none is clearly below the one before it.
Ruling rule_on_rise(std::span<const Reading> readings, std::optional<double> factor);

/// The largest reading is within the factor of the smallest. Without one: counts are equal, times within 5%.
Ruling rule_on_sameness(std::span<const Reading> readings, std::optional<double> factor);

}  // namespace kernelab
