#include "sweep/search/sampler.hpp"

#include <algorithm>
#include <numeric>

namespace kernelab {
namespace {

// Effort is counted in calls of `allows`.
constexpr uint64_t first_listing_effort = 200'000, turn_effort = 4096, least_guess_effort = 64;
constexpr size_t longest_list = 100'000;

}  // namespace

Sampler::Sampler(SearchSpace space, uint64_t seed)
    : space_(std::move(space)), random_(seed), listing_(space_), guess_effort_(turn_effort) {
    extend_list(first_listing_effort);
}

std::optional<Choice> Sampler::draw() {
    for (uint64_t effort = turn_effort; !listing_.finished(); effort += effort / 4) {
        // Where guesses keep failing, they get less of the effort until one succeeds.
        std::optional<Choice> point = guess(guess_effort_);
        guess_effort_ = point ? turn_effort : std::max(guess_effort_ - guess_effort_ / 8, least_guess_effort);
        if (!point) point = descend(effort);
        if (!point && list_.size() >= longest_list) point = draw_from_list();
        if (point) return point;
        extend_list(effort);
    }
    return draw_from_list();
}

bool Sampler::is_open(const Choice& choice) const {
    if (claimed_.contains(choice)) return false;
    for (size_t depth = 0; depth <= choice.size(); ++depth)
        if (!space_.allows(choice, depth)) return false;
    return true;
}

std::optional<Choice> Sampler::guess(uint64_t effort) {
    Choice choice(space_.axes.size());
    for (size_t depth = 0; effort > 0; --effort) {
        choice[depth] = random_.below(space_.axes[depth].size());
        depth = space_.allows(choice, depth + 1) ? depth + 1 : 0;
        if (depth < choice.size()) continue;
        if (!claimed_.contains(choice)) return choice;
        depth = 0;
    }
    return std::nullopt;
}

std::optional<Choice> Sampler::descend(uint64_t effort) {
    // An early choice may doom a huge subtree, so several short descents beat one long one.
    constexpr int descents = 8;
    Choice choice(space_.axes.size());
    for (int descent = 0; descent < descents; ++descent)
        if (uint64_t share = effort / descents; descend_from(choice, 0, share)) return choice;
    return std::nullopt;
}

bool Sampler::descend_from(Choice& choice, size_t depth, uint64_t& effort) {
    if (depth == choice.size()) return !claimed_.contains(choice);
    // A stride that is coprime to the size visits every place, in a scrambled order.
    const size_t size = space_.axes[depth].size(), start = random_.below(size);
    size_t stride = 1 + random_.below(size);
    while (std::gcd(stride, size) != 1) ++stride;
    for (size_t step = 0; step < size && effort > 0; ++step) {
        --effort;
        choice[depth] = (start + step * stride) % size;
        if (space_.allows(choice, depth + 1) && descend_from(choice, depth + 1, effort)) return true;
    }
    return false;
}

void Sampler::extend_list(uint64_t effort) {
    while (list_.size() < longest_list) {
        std::optional<Choice> point = listing_.next(effort);
        if (!point) return;
        if (!claimed_.contains(*point)) list_.push_back(std::move(*point));
    }
}

std::optional<Choice> Sampler::draw_from_list() {
    while (!list_.empty()) {
        Choice& point = list_[random_.below(list_.size())];
        if (!claimed_.contains(point)) return point;
        point.swap(list_.back());
        list_.pop_back();
    }
    return std::nullopt;
}

}  // namespace kernelab
