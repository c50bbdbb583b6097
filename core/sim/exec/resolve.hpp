// Checks a memory instruction's addresses and finds what they refer to.
#pragma once

#include "sim/exec/access.hpp"
#include "sim/exec/block.hpp"

namespace kernelab::sim {

/// One of an instruction's addresses.
struct Reference {
    Operand base;
    int32_t offset;
    Space space;
    Use use;
    uint32_t bytes;

    static Reference first(const Instruction& instruction, Use use) {
        return {instruction.input(0), instruction.offsets[0], instruction.space, use, instruction.bytes};
    }
};

/// The slow half of resolve(): all but plain accesses to one shared variable or one global allocation.
void resolve_with_care(Warp& warp, const Instruction& instruction, const Reference& reference, uint32_t slot,
                       Access& access);

/// Fills `access` for the first of `lanes` and all others whose addresses are in the same allocation or space.
/// Throws PointFailure(fault) for an address that is out of bounds or misaligned.
inline void resolve(Warp& warp, const Instruction& instruction, const Reference& reference, Mask lanes,
                    Access& access) {
    access.lanes = lanes;
    access.bytes = reference.bytes;
    uint32_t slot = slot_of(reference.space == Space::shared ? shared_window : local_window);
    if (reference.base.width == Operand::narrow) {
        const uint32_t* bases = warp.values<uint32_t>(reference.base);
        for (int lane = 0; lane < warp_size; ++lane) access.offsets[lane] = bases[lane] + reference.offset;
    } else {
        const uint64_t* bases = warp.values<uint64_t>(reference.base);
        const auto offset = static_cast<uint64_t>(int64_t{reference.offset});
        if (reference.space != Space::shared && reference.space != Space::local) {
            const uint64_t first = bases[first_lane(lanes)] + offset;
            uint64_t differing = 0;
            for (int lane = 0; lane < warp_size; ++lane) differing |= (bases[lane] + offset) ^ first;
            slot = slot_of(first);
            if (slot_of(differing) != 0) {
                access.lanes &= lanes_where([&](int lane) { return slot_of(bases[lane] + offset) == slot; });
            }
        }
        const uint64_t shift = offset - (is_window(slot) ? 0 : slot_origin);
        for (int lane = 0; lane < warp_size; ++lane) access.offsets[lane] = bases[lane] + shift;
    }

    const bool is_aligned = access.survey();
    if (is_aligned && reference.space == Space::shared) {
        access.space = Space::shared;
        access.base = warp.block.shared.data();
        for (const SharedVariable& variable : warp.block.shared.variables()) {
            if (access.is_within(variable.extent.offset, variable.extent.bytes)) return;
        }
    } else if (is_aligned && reference.space <= Space::global) {
        const Allocation* allocation = warp.block.launch.memory.find(slot);
        if (allocation && allocation->storage == Storage::global && access.is_within(0, allocation->bytes)) {
            access.space = Space::global;
            access.base = allocation->data.get();
            return;
        }
    }
    resolve_with_care(warp, instruction, reference, slot, access);
}

/// Calls visit(access) until all lanes have been in one. Nearly always, once is enough.
template <class Visit>
void for_each_access(Warp& warp, const Instruction& instruction, const Reference& reference, Mask lanes, Visit visit) {
    Access access;
    do {
        resolve(warp, instruction, reference, lanes, access);
        visit(access);
        lanes &= ~access.lanes;
    } while (lanes != 0);
}

/// Adds a load or store to the counters of its line.
void count_access(Warp& warp, const Instruction& instruction, const Access& access, Use use);

/// One lane's generic address, for the few instructions that follow pointers a byte at a time.
std::byte* resolve_lane(Warp& warp, const Instruction& instruction, int lane, Address address, uint32_t bytes);

}  // namespace kernelab::sim
