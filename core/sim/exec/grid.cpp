#include "sim/exec/grid.hpp"

#include <atomic>
#include <cstdio>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/stopwatch.hpp"

namespace kernelab::sim {
namespace {

/// Threads are started, and the clock is read, only after this much work; so small launches pay for neither.
constexpr uint64_t instructions_per_check = 20'000;
/// What starting or resuming a warp costs, in instructions.
constexpr uint64_t turn_overhead = 10;

/// The size of a launch is estimated from its first blocks. No estimate counts fewer than the least, even while
/// some have not run, so that one unusually busy block cannot condemn a launch.
constexpr uint64_t least_sampled_blocks = 16, most_sampled_blocks = 64;

constexpr size_t max_output_bytes = 8 << 20;  // As on a GPU, printf has a buffer.
constexpr const char* smaller_sizes = "give it smaller sizes in [quick] or with --set";

class Grid {
  public:
    Grid(const LaunchContext& launch, int threads, double timeout, Profile& profile)
        : launch_(launch), blocks_(launch.grid.count()), timeout_(timeout), profile_(profile), end_(blocks_) {
        // Only in order do tickets, retries and waits come out the same every time.
        const bool in_order = launch.program.depends_on_block_order && (launch.is_checked || launch.is_counted);
        helpers_wanted_ = in_order ? 0 : std::min<uint64_t>(threads, blocks_) - 1;
    }

    void run() {
        work(true);
        for (std::thread& helper : helpers_) helper.join();
        print();
        if (failure_) std::rethrow_exception(failure_);
    }

  private:
    void work(bool is_first) {
        uint64_t number = 0;
        try {
            Block block(launch_);
            uint64_t cost = 0, unchecked = 0;
            const std::function<bool(uint64_t)> on_turn = [&](uint64_t executed) {
                cost += executed + turn_overhead;
                unchecked += executed + turn_overhead;
                if (unchecked < instructions_per_check) return true;
                unchecked = 0;
                if (is_first) start_helpers();
                check_time(block, number);
                return number < end_;
            };
            while ((number = next_++) < end_) {
                cost = 0;
                const bool ended = run_block(block, number, on_turn);
                if (ended && number < most_sampled_blocks) estimate_size(number, cost);
            }
            const std::lock_guard lock(mutex_);
            if (launch_.is_counted) profile_.add(launch_.program, block.tally);
        } catch (...) {
            const std::lock_guard lock(mutex_);
            fail(number, std::current_exception());
        }
    }

    bool run_block(Block& block, uint64_t number, const std::function<bool(uint64_t)>& on_turn) {
        try {
            const bool ended = block.run(number, on_turn);
            keep_output(block, number);
            return ended;
        } catch (const PointFailure&) {
            keep_output(block, number);  // It may say why.
            throw;
        }
    }

    void start_helpers() {
        try {
            while (helpers_.size() < helpers_wanted_) helpers_.emplace_back([this] { work(false); });
        } catch (const std::system_error&) {
            helpers_wanted_ = helpers_.size();  // The system has no more threads; those that run will do.
        }
    }

    void check_time(const Block& block, uint64_t number) const {
        if (stopwatch_.seconds() <= timeout_) return;
        block.throw_deferred_fault();
        throw PointFailure(
            Status::timeout,
            formatted("the launch did not end within {:g} s on the simulator; {}{}", timeout_, block.whereabouts(),
                      formatted(". If it is {}, {}", number < most_sampled_blocks ? "not stuck" : "just large",
                                smaller_sizes)));
    }

    /// Only blocks that have ended count, so an endless loop is a timeout however large its grid.
    void estimate_size(uint64_t number, uint64_t cost) {
        const std::lock_guard lock(mutex_);
        costs_[number] = cost;
        while (sampled_ < most_sampled_blocks && costs_[sampled_] != 0) {
            sampled_cost_ += costs_[sampled_++];
            const auto mean =
                static_cast<double>(sampled_cost_) / static_cast<double>(std::max(sampled_, least_sampled_blocks));
            if (mean * static_cast<double>(blocks_ - sampled_) <= max_launch_instructions) continue;
            const double billions =
                static_cast<double>(sampled_cost_) / static_cast<double>(sampled_) * static_cast<double>(blocks_) / 1e9;
            const std::string message =
                formatted("too large for the simulator: {} blocks need about {:.1f} billion warp instructions; {}",
                          blocks_, billions, smaller_sizes);
            fail(sampled_ - 1, std::make_exception_ptr(PointFailure(Status::skipped, message)));
            sampled_ = most_sampled_blocks;
        }
    }

    /// The lowest block's failure counts, so blocks below it run on. The caller holds the mutex.
    void fail(uint64_t number, const std::exception_ptr& failure) {
        if (failure_ && number >= end_) return;
        end_ = number;
        failure_ = failure;
    }

    void keep_output(Block& block, uint64_t number) {
        if (block.output.empty()) return;
        const std::lock_guard lock(mutex_);
        output_bytes_ += block.output.size();
        output_[number] = std::move(block.output);
        while (output_bytes_ - output_.rbegin()->second.size() > max_output_bytes) {
            output_bytes_ -= output_.rbegin()->second.size();
            output_.erase(std::prev(output_.end()));
        }
    }

    void print() const {
        for (const auto& [number, text] : output_) {
            if (number <= end_) std::fwrite(text.data(), 1, text.size(), stdout);
        }
        if (!output_.empty()) std::fflush(stdout);
    }

    const LaunchContext& launch_;
    const uint64_t blocks_;
    const double timeout_;
    Profile& profile_;
    const Stopwatch stopwatch_;
    std::vector<std::thread> helpers_;
    size_t helpers_wanted_ = 0;

    std::atomic<uint64_t> next_ = 0;
    std::atomic<uint64_t> end_;  // Blocks from this one on need not run.

    std::mutex mutex_;  // Guards the profile and all that follows.
    std::exception_ptr failure_;
    std::array<uint64_t, most_sampled_blocks> costs_ = {};
    uint64_t sampled_ = 0, sampled_cost_ = 0;
    std::map<uint64_t, std::string> output_;
    size_t output_bytes_ = 0;
};

}  // namespace

void run_grid(const LaunchContext& launch, int threads, double timeout, Profile& profile) {
    Grid(launch, threads, timeout, profile).run();
}

}  // namespace kernelab::sim
