#pragma once

#include "sweep/search.hpp"

namespace kernelab {

/// Bayesian optimisation in batches. After a random start, a Gaussian process ranks random points and neighbours of
/// the best by their expected improvement. A batch costs the same however large the space or the budget is.
std::unique_ptr<Search> make_smart_search(SearchSpace space, uint64_t seed, std::optional<uint64_t> budget);

}  // namespace kernelab
