// Runs the blocks of a launch, one after another, on one thread.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/address_space.hpp"
#include "sim/exec/barriers.hpp"
#include "sim/exec/shared_memory.hpp"
#include "sim/exec/tally.hpp"
#include "sim/exec/warp.hpp"

namespace kernelab::sim {

inline constexpr int sm_count = 108;

/// What all blocks of a launch have in common.
struct LaunchContext {
    const Program& program;
    const AddressSpace& memory;
    Dim3 grid, block;
    uint32_t dynamic_shared = 0;
    std::vector<std::byte> parameters;
    bool is_checked = true;  ///< For races and never-written values. Bounds are always checked.
    bool is_counted = false;
};

/// The position in x, y and z of the item with this number, x running fastest.
Dim3 position_in(Dim3 shape, uint64_t number);

class Block {
  public:
    explicit Block(const LaunchContext& context);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    /// Runs a block to its end, or until on_turn(instructions) returns false; it is called after each warp's turn.
    /// Returns whether the block ended. Throws PointFailure.
    bool run(uint64_t which, const std::function<bool(uint64_t)>& on_turn);

    /// Where the warp that ran last has got to, for a message.
    std::string whereabouts() const;

    /// "(3, 0, 0)".
    std::string thread_name(int thread) const;
    [[noreturn]] void fail(uint32_t line, int thread, const std::string& what) const;

    /// A deferred fault is thrown at the next barrier or the block's end, or in place of another fault. So a race
    /// that is found by then can still take its place.
    void defer_fault(uint32_t line, int thread, const std::string& what) { deferred_ = message(line, thread, what); }
    bool has_deferred_fault() const { return deferred_.has_value(); }
    void drop_deferred_fault() { deferred_.reset(); }
    void throw_deferred_fault() const;

    const LaunchContext& launch;
    const Program& program;
    const bool is_checked, is_counted;
    uint64_t number = 0;
    Dim3 position;
    std::vector<Warp> warps;
    SharedMemory shared;
    Barriers barriers;
    LaunchTally tally;
    std::string output;  ///< What printf wrote.
    uint64_t clock = 0;  ///< Instructions so far, which is what the clock registers read.

    /// %tid.x, y and z of each thread.
    std::array<std::vector<uint32_t>, 3> thread_index;

  private:
    std::string message(uint32_t line, int thread, const std::string& what) const;

    std::optional<std::string> deferred_;
    const Warp* last_warp_ = nullptr;
};

}  // namespace kernelab::sim
