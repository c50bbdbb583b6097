#pragma once

#include <cstddef>
#include <vector>

namespace kernelab {

/// Predicts a score, and how unsure it is, from the scores of similar points.
/// Two points correlate by exp(-sum of weight * distance) over their features; the weights are learnt.
class GaussianProcess {
  public:
    using Location = std::vector<float>;

    struct Prediction {
        Location location;
        double mean = 0, variance = 0;
        /// The point's correlations with the known ones, whitened. Its squares sum to the variance explained.
        std::vector<double> projection;
    };

    explicit GaussianProcess(const std::vector<double>& prior_weights);

    /// Replaces the known points, and moves the weights on from where they were. Takes O(points^3).
    void fit(std::vector<Location> locations, const std::vector<double>& scores);

    /// Takes O(points^2).
    Prediction predict(Location location) const;

    /// Narrows `other` as if the point of `chosen` had been measured and had come out as predicted.
    /// Both must have been narrowed by the same points before.
    void narrow(Prediction& other, const Prediction& chosen) const;

  private:
    double correlation(const Location& a, const Location& b) const;
    /// With the first `count` known points.
    std::vector<double> correlations(const Location& location, size_t count) const;
    void solve(const std::vector<double>& scores);
    std::vector<double> gradient() const;

    /// Logarithms of the weights, and last of the noise's share of the variance.
    std::vector<double> prior_, parameters_;
    std::vector<float> weights_;
    double noise_ = 0;

    std::vector<Location> known_;
    std::vector<std::vector<double>> factor_;  ///< The Cholesky factor of their correlations, by row.
    std::vector<double> influence_;            ///< What each adds to a prediction, for each unit of correlation.
    double level_ = 0, variance_ = 1;
};

}  // namespace kernelab
