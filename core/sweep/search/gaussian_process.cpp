#include "sweep/search/gaussian_process.hpp"

#include <algorithm>
#include <cmath>

#include "sweep/search/features.hpp"

namespace kernelab {
namespace {

constexpr double prior_noise = 0.01;
constexpr int fitting_rounds = 8;

using Vector = std::vector<double>;
using Triangle = std::vector<Vector>;  ///< Lower triangular: row i has i + 1 entries.

/// Four sums, so that the additions do not wait for each other.
double dot(const double* a, const double* b, size_t count) {
    double sums[4] = {};
    size_t at = 0;
    for (; at + 4 <= count; at += 4)
        for (size_t lane = 0; lane < 4; ++lane) sums[lane] += a[at + lane] * b[at + lane];
    for (; at < count; ++at) sums[0] += a[at] * b[at];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

double dot(const Vector& a, const Vector& b) { return dot(a.data(), b.data(), a.size()); }

double unexplained(const Vector& projection) { return std::max(1 - dot(projection, projection), 1e-9); }

/// Solves L x = b, where b's entries before `first` are zero.
Vector solve_lower(const Triangle& lower, Vector b, size_t first = 0) {
    for (size_t row = first; row < b.size(); ++row)
        b[row] = (b[row] - dot(&lower[row][first], &b[first], row - first)) / lower[row][row];
    return b;
}

/// Solves transpose(L) x = b.
Vector solve_upper(const Triangle& lower, Vector b) {
    for (size_t row = b.size(); row-- > 0;) {
        b[row] /= lower[row][row];
        for (size_t column = 0; column < row; ++column) b[column] -= lower[row][column] * b[row];
    }
    return b;
}

}  // namespace

GaussianProcess::GaussianProcess(const Vector& prior_weights) : weights_(prior_weights.size()) {
    for (const double weight : prior_weights) prior_.push_back(std::log(weight));
    prior_.push_back(std::log(prior_noise));
    parameters_ = prior_;
}

double GaussianProcess::correlation(const Location& a, const Location& b) const {
    float distance = 0;
    for (size_t feature = 0; feature < a.size(); ++feature)
        distance += weights_[feature] * Features::distance(a[feature], b[feature]);
    return std::exp(-distance);
}

Vector GaussianProcess::correlations(const Location& location, size_t count) const {
    Vector result(count);
    for (size_t row = 0; row < count; ++row) result[row] = correlation(location, known_[row]);
    return result;
}

/// Climbs the posterior of the parameters by resilient propagation, which needs only the gradient's signs.
void GaussianProcess::fit(std::vector<Location> locations, const Vector& scores) {
    known_ = std::move(locations);
    Vector steps(parameters_.size(), 0.3), before(parameters_.size());
    for (int round = 0; round < fitting_rounds; ++round) {
        solve(scores);
        const Vector slope = gradient();
        for (size_t index = 0; index < slope.size(); ++index) {
            steps[index] *= slope[index] * before[index] < 0 ? 0.5 : 1.2;
            parameters_[index] += std::copysign(steps[index], slope[index]);
        }
        before = slope;
    }
    solve(scores);
}

/// The level and the variance that fit best have closed forms, so they are no parameters.
void GaussianProcess::solve(const Vector& scores) {
    for (size_t index = 0; index < weights_.size(); ++index) weights_[index] = std::exp(parameters_[index]);
    noise_ = std::exp(parameters_.back()) + 1e-4;
    factor_.clear();
    for (size_t row = 0; row < known_.size(); ++row) {
        Vector next = solve_lower(factor_, correlations(known_[row], row));
        next.push_back(std::sqrt(unexplained(next) + noise_));
        factor_.push_back(std::move(next));
    }
    const Vector ones = solve_lower(factor_, Vector(scores.size(), 1));
    Vector residuals = solve_lower(factor_, scores);
    level_ = dot(ones, residuals) / dot(ones, ones);
    for (size_t row = 0; row < residuals.size(); ++row) residuals[row] -= level_ * ones[row];
    variance_ = std::max(dot(residuals, residuals) / static_cast<double>(scores.size()), 1e-12);
    influence_ = solve_upper(factor_, residuals);
}

/// The likelihood's part is half the trace of (a a' / variance - inverse(K)) dK, where a is the influence.
Vector GaussianProcess::gradient() const {
    const size_t count = known_.size();
    std::vector<Vector> inverse_columns;
    for (size_t column = 0; column < count; ++column) {
        Vector unit(count);
        unit[column] = 1;
        inverse_columns.push_back(solve_lower(factor_, std::move(unit), column));
    }
    Vector slope(parameters_.size());
    for (size_t i = 0; i < count; ++i) {
        const auto surprise = [&](size_t j) {
            const double inverse = dot(&inverse_columns[i][i], &inverse_columns[j][i], count - i);
            return influence_[i] * influence_[j] / variance_ - inverse;
        };
        slope.back() += surprise(i) * noise_ / 2;
        for (size_t j = 0; j < i; ++j) {
            const double pull = surprise(j) * correlation(known_[i], known_[j]);
            for (size_t feature = 0; feature < weights_.size(); ++feature)
                slope[feature] -= pull * weights_[feature] * Features::distance(known_[i][feature], known_[j][feature]);
        }
    }
    // Each parameter has a normal prior of unit variance.
    for (size_t index = 0; index < slope.size(); ++index) slope[index] -= parameters_[index] - prior_[index];
    return slope;
}

GaussianProcess::Prediction GaussianProcess::predict(Location location) const {
    const Vector similarity = correlations(location, known_.size());
    Prediction prediction{.location = std::move(location),
                          .mean = level_ + dot(influence_, similarity),
                          .projection = solve_lower(factor_, similarity)};
    prediction.variance = variance_ * unexplained(prediction.projection);
    return prediction;
}

void GaussianProcess::narrow(Prediction& other, const Prediction& chosen) const {
    const double shared = correlation(other.location, chosen.location) - dot(chosen.projection, other.projection);
    other.projection.push_back(shared / std::sqrt(chosen.variance / variance_ + noise_));
    other.variance = variance_ * unexplained(other.projection);
}

}  // namespace kernelab
