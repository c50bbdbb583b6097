#include "sim/exec/shared_memory.hpp"

#include "base/format.hpp"
#include "sim/exec/block.hpp"

namespace kernelab::sim {
namespace {

constexpr size_t max_logged_reads = 1 << 14;

}  // namespace

SharedMemory::SharedMemory(const Program& program, uint32_t dynamic_bytes, int warps, bool is_checked)
    : order(warps),
      variables_(program.shared_variables),
      cell_shift_(std::countr_zero(program.narrowest_shared_access)) {
    variables_.push_back({"", {program.dynamic_shared_offset, dynamic_bytes}});
    data_.resize(program.dynamic_shared_offset + dynamic_bytes);
    if (!is_checked) return;
    is_written_.resize(data_.size());
    cells_.resize(data_.size() >> cell_shift_);
}

void SharedMemory::reset() {
    if (order.now() > 1U << 30) {  // Start the clock again long before it can wrap.
        order.restart();
        std::ranges::fill(cells_, Cell{});
    }
    join_block();
    for (const SharedVariable& variable : variables_) {
        if (!is_written_.empty()) {
            forget(variable.extent.offset, variable.extent.bytes);
        } else {
            std::memset(data() + variable.extent.offset, 0, variable.extent.bytes);
        }
    }
}

void SharedMemory::join_block() {
    order.join_block();
    log_.clear();
    logged_offsets_.clear();
    logged_ = written_ = {};
}

bool SharedMemory::is_unwritten(uint32_t offset, uint32_t bytes) const {
    return std::none_of(&is_written_[offset], &is_written_[offset] + bytes, std::identity());
}

void SharedMemory::forget(uint32_t offset, uint32_t bytes) {
    std::memset(data() + offset, poison, bytes);
    std::memset(is_written_.data() + offset, 0, bytes);
}

void SharedMemory::Range::add(const Access& access) {
    begin = std::min(begin, access.low);
    end = std::max(end, access.high + access.bytes);
}

SharedMemory::Stamp SharedMemory::stamp(const Warp& warp, const Instruction& instruction, int lane) const {
    const uint32_t line = warp.frame->caller ? warp.user_line(instruction) : instruction.line;
    return {order.now(), static_cast<uint32_t>(warp.thread(lane)), instruction.is_strong, line};
}

bool SharedMemory::races(const Stamp& earlier, const Stamp& later) const {
    return !order.is_ordered(earlier.time, earlier.thread, later.thread) && !(earlier.is_strong && later.is_strong);
}

void SharedMemory::note_read(Warp& warp, const Instruction& instruction, const Access& access) {
    for (const int lane : each_lane(written_.overlaps(access) ? access.lanes : 0)) {
        const uint32_t offset = access.offsets[lane];
        for (uint32_t cell = offset >> cell_shift_; cell < (offset + access.bytes) >> cell_shift_; ++cell) {
            const Stamp& write = cells_[cell].write;
            if (order.is_recent(write.time) && races(write, stamp(warp, instruction, lane))) {
                report(warp, instruction, lane, cell << cell_shift_, "reads", write, "wrote");
            }
        }
    }
    if (log_.size() == max_logged_reads) record_logged_reads();
    log_.push_back({stamp(warp, instruction, 0), access.lanes, access.bytes, access.low, access.shape});
    if (access.shape == Access::scattered) logged_offsets_.push_back(access.offsets);
    logged_.add(access);
}

void SharedMemory::record_read(Cell& cell, const Stamp& read) {
    auto& [last, other] = cell.reads;
    const auto is_near = [&](const Stamp& old) { return old.thread / warp_size == read.thread / warp_size; };
    const bool other_matters_more = order.is_recent(other.time) && !is_near(other) && is_near(last);
    if (last.thread != read.thread && !other_matters_more) other = last;
    last = read;
}

void SharedMemory::record_logged_reads() {
    const Lanes<uint32_t>* scattered = logged_offsets_.data();
    for (const LoggedRead& entry : log_) {
        const Lanes<uint32_t>* offsets = entry.shape == Access::scattered ? scattered++ : nullptr;
        const uint32_t step = entry.shape == Access::consecutive ? entry.bytes : 0;
        // Of the lanes that share one address, the first and the last are enough.
        const Mask ends = lane_bit(first_lane(entry.lanes)) | std::bit_floor(entry.lanes);
        for (const int lane : each_lane(entry.shape == Access::uniform ? ends : entry.lanes)) {
            Stamp read = entry.stamp;
            read.thread += lane;
            const uint32_t offset = offsets ? (*offsets)[lane] : entry.low + lane * step;
            for (uint32_t cell = offset >> cell_shift_; cell < (offset + entry.bytes) >> cell_shift_; ++cell) {
                record_read(cells_[cell], read);
            }
        }
    }
    log_.clear();
    logged_offsets_.clear();
    logged_ = {};
}

void SharedMemory::write(Warp& warp, const Instruction& instruction, const Access& access, int lane,
                         const std::byte* bytes) {
    if (logged_.overlaps(access)) record_logged_reads();
    written_.add(access);
    const Stamp now = stamp(warp, instruction, lane);
    const uint32_t start = access.offsets[lane], cell_bytes = 1U << cell_shift_;
    for (uint32_t offset = start; offset < start + access.bytes; offset += cell_bytes) {
        Cell& cell = cells_[offset >> cell_shift_];
        if (races(cell.write, now)) {
            // Threads that all store the same value, as in `found = true`, do no harm.
            const bool is_same = std::memcmp(&data_[offset], bytes + (offset - start), cell_bytes) == 0;
            if (!is_same) report(warp, instruction, lane, offset, "writes", cell.write, "wrote");
        } else {
            for (const Stamp& read : cell.reads) {
                if (races(read, now)) report(warp, instruction, lane, offset, "writes", read, "read");
            }
        }
        cell.write = now;
    }
    copy_element(&data_[start], bytes, access.bytes);
    copy_element(&is_written_[start], "\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1", access.bytes);
}

void SharedMemory::deliver(const Warp& warp, const Instruction& instruction, int lane, uint32_t offset,
                           const std::byte* bytes) {
    written_.begin = std::min(written_.begin, offset);
    written_.end = std::max(written_.end, offset + instruction.bytes);
    for (uint32_t cell = offset >> cell_shift_; cell < (offset + instruction.bytes) >> cell_shift_; ++cell) {
        cells_[cell].write = stamp(warp, instruction, lane);
    }
    std::memcpy(&data_[offset], bytes, instruction.bytes);
    std::memset(&is_written_[offset], 1, instruction.bytes);
}

void SharedMemory::report(Warp& warp, const Instruction& instruction, int lane, uint32_t offset, const char* action,
                          const Stamp& earlier, const char* earlier_action) const {
    const auto holds = [&](const SharedVariable& variable) {
        return offset - variable.extent.offset < variable.extent.bytes;
    };
    const SharedVariable& variable = *std::ranges::find_if(variables_, holds);
    const bool same_warp = static_cast<int>(earlier.thread) / warp_size == warp.index;
    warp.block.drop_deferred_fault();  // A race explains a never-written value, and not the other way round.
    warp.fail(instruction, lane,
              formatted("is in a race: it {} byte {} of {}, which thread {} {} at {} with no {} between", action,
                        offset - variable.extent.offset, variable.description(), warp.block.thread_name(earlier.thread),
                        earlier_action, warp.block.program.lines[earlier.line].name(),
                        same_warp ? "__syncwarp() or barrier" : "barrier"));
}

}  // namespace kernelab::sim
