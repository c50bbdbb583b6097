#pragma once

#include <set>

#include "sweep/search.hpp"
#include "sweep/search/random.hpp"

namespace kernelab {

/// Finds random points that exist and have not been claimed, in a space of any size and density.
///
/// A small space is listed. In a large one, three ways take turns with equal effort, so that the best suited decides
/// the cost: blind guesses, which are uniform; descents that back out of dead ends, for strict conditions; and the
/// listing, which goes on until it proves that nothing is left.
class Sampler {
  public:
    Sampler(SearchSpace space, uint64_t seed);

    /// Nothing once every point is claimed.
    std::optional<Choice> draw();

    void claim(const Choice& choice) { claimed_.insert(choice); }
    /// Whether the point exists and is not claimed.
    bool is_open(const Choice& choice) const;

  private:
    std::optional<Choice> guess(uint64_t effort);
    std::optional<Choice> descend(uint64_t effort);
    bool descend_from(Choice& choice, size_t depth, uint64_t& effort);
    void extend_list(uint64_t effort);
    std::optional<Choice> draw_from_list();

    SearchSpace space_;
    Random random_;
    std::set<Choice> claimed_;
    Enumerator listing_;
    std::vector<Choice> list_;
    uint64_t guess_effort_;
};

}  // namespace kernelab
