// A block's shared memory, with the records that find races and never-written bytes.
#pragma once

#include <cstddef>
#include <vector>

#include "sim/decode/program.hpp"
#include "sim/exec/access.hpp"
#include "sim/exec/ordering.hpp"

namespace kernelab::sim {

class Warp;

class SharedMemory {
  public:
    /// Never-written bytes hold this, so a load need only ask about them when it sees this value.
    static constexpr uint8_t poison = 0xA7;

    SharedMemory(const Program& program, uint32_t dynamic_bytes, int warps, bool is_checked);

    /// For a new block.
    void reset();
    /// All threads that have not exited have met at a barrier.
    void join_block();

    std::byte* data() { return data_.data(); }
    /// The static variables, and then the dynamic part.
    const std::vector<SharedVariable>& variables() const { return variables_; }

    // The rest is for checked runs only. A race throws PointFailure(fault).

    void note_read(Warp& warp, const Instruction& instruction, const Access& access);
    /// Checks one lane's write, and makes it.
    void write(Warp& warp, const Instruction& instruction, const Access& access, int lane, const std::byte* bytes);
    /// The end of an asynchronous copy, whose start was checked as a write.
    void deliver(const Warp& warp, const Instruction& instruction, int lane, uint32_t offset, const std::byte* bytes);

    /// True only if none of the bytes has been written: a struct's padding does not count against it.
    bool is_unwritten(uint32_t offset, uint32_t bytes) const;
    /// The bytes count as never written again.
    void forget(uint32_t offset, uint32_t bytes);

    Ordering order;

  private:
    struct Stamp {
        uint32_t time = 0;
        uint32_t thread : 10 = 0;
        uint32_t is_strong : 1 = 0;
        uint32_t line : 21 = 0;
    };

    /// The last write, and two of the reads: from different warps if there were any.
    struct Cell {
        Stamp write;
        std::array<Stamp, 2> reads;
    };

    /// A read that is not in the cells yet. Most never get there, because a barrier comes before any write near them.
    struct LoggedRead {
        Stamp stamp;  // Of lane 0.
        Mask lanes;
        uint32_t bytes, low;
        Access::Shape shape;
    };

    struct Range {
        uint32_t begin = ~uint32_t{0}, end = 0;

        void add(const Access& access);
        bool overlaps(const Access& access) const { return access.low < end && begin < access.high + access.bytes; }
    };

    Stamp stamp(const Warp& warp, const Instruction& instruction, int lane) const;
    bool races(const Stamp& earlier, const Stamp& later) const;
    void record_read(Cell& cell, const Stamp& read);
    void record_logged_reads();
    [[noreturn]] void report(Warp& warp, const Instruction& instruction, int lane, uint32_t offset, const char* action,
                             const Stamp& earlier, const char* earlier_action) const;

    std::vector<SharedVariable> variables_;
    std::vector<std::byte> data_;
    std::vector<uint8_t> is_written_;
    int cell_shift_;  // A cell is as small as the kernel's narrowest access, and at most a word.
    std::vector<Cell> cells_;

    std::vector<LoggedRead> log_;
    std::vector<Lanes<uint32_t>> logged_offsets_;  // Those of the scattered reads, in order.
    Range logged_, written_;                       // Since the block last met.
};

}  // namespace kernelab::sim
