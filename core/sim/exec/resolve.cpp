#include "sim/exec/resolve.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "sim/exec/taint.hpp"

namespace kernelab::sim {
namespace {

class Resolver {
  public:
    Resolver(Warp& warp, const Instruction& instruction, const Reference& reference, uint32_t slot, Access& access)
        : warp_(warp), instruction_(instruction), reference_(reference), slot_(slot), access_(access) {}

    void run() {
        if (slot_ == slot_of(shared_window) && allows(Space::shared)) {
            in_shared();
        } else if (slot_ == slot_of(local_window) && allows(Space::local)) {
            in_local();
        } else if (slot_ == slot_of(parameter_window) && allows(Space::param) && reference_.use == Use::read) {
            in_parameters();
        } else {
            in_allocation();
        }
    }

  private:
    bool allows(Space space) const { return reference_.space == Space::generic || reference_.space == space; }

    [[noreturn]] void fail(int lane, const std::string& where) const {
        const char* verb = std::array{"reads", "writes", "atomically updates"}[static_cast<int>(reference_.use)];
        warp_.fail(instruction_, lane, formatted("{} {} {}", verb, counted(access_.bytes, "byte"), where));
    }

    /// Checks one lane against `size` bytes at `begin`. describe() names them.
    template <class Describe>
    void check(int lane, uint32_t begin, uint32_t size, Describe describe) const {
        const int64_t offset = static_cast<int32_t>(access_.offsets[lane] - begin);
        if (offset < 0 || offset + access_.bytes > size) fail(lane, describe_overrun(offset, size, describe()));
        if (access_.offsets[lane] % access_.bytes != 0) {
            fail(lane, formatted("at a misaligned address: offset {} of {}", offset, describe()));
        }
    }

    void in_shared() {
        access_.space = Space::shared;
        access_.base = warp_.block.shared.data();
        for (const int lane : each_lane(access_.lanes)) {
            const SharedVariable& variable = nearest_variable(static_cast<int32_t>(access_.offsets[lane]));
            check(lane, variable.extent.offset, variable.extent.bytes, [&] { return variable.description(); });
        }
    }

    const SharedVariable& nearest_variable(int64_t offset) const {
        const std::vector<SharedVariable>& variables = warp_.block.shared.variables();
        const bool has_dynamic = warp_.block.program.uses_dynamic_shared || variables.size() == 1;
        const auto distance = [&](const SharedVariable& variable) {
            const int64_t begin = variable.extent.offset, end = begin + variable.extent.bytes;
            return std::max({begin - offset, offset + 1 - end, int64_t{0}});
        };
        return *std::ranges::min_element(variables.begin(), variables.end() - (has_dynamic ? 0 : 1), {}, distance);
    }

    void in_local() {
        if (reference_.use == Use::update) fail(first_lane(access_.lanes), "in local memory, which has no atomics");
        for (const int lane : each_lane(access_.lanes)) {
            check(lane, 0, warp_.frame->local_end(), [] { return "its local memory"; });
            access_.offsets[lane] += lane * warp_.local_stride;
        }
        access_.space = Space::local;
        access_.base = warp_.local_memory.data();
        access_.survey();
    }

    void in_parameters() {
        const std::vector<std::byte>& parameters = warp_.block.launch.parameters;
        for (const int lane : each_lane(access_.lanes)) {
            check(lane, 0, parameters.size(), [] { return "the kernel's parameters"; });
        }
        access_.space = Space::param;
        access_.base = const_cast<std::byte*>(parameters.data());
    }

    void in_allocation() {
        const AddressSpace& memory = warp_.block.launch.memory;
        const Allocation* allocation = memory.find(slot_);
        const int first = first_lane(access_.lanes);
        if (is_window(slot_)) fail(first, "at an address of another state space, or of read-only memory");
        if (!allocation)
            fail(first, memory.describe_miss(Address{slot_} << 32 | (access_.offsets[first] + slot_origin)));

        const auto describe = [&] { return formatted("'{}'", allocation->label); };
        if (allocation->storage == Storage::pageable) {
            fail(first, formatted("of {}, which is pageable host memory; a kernel can only use device or pinned memory",
                                  describe()));
        }
        if (allocation->storage == Storage::constant && reference_.use != Use::read) {
            fail(first, formatted("of {}, which is constant", describe()));
        }
        for (const int lane : each_lane(access_.lanes)) check(lane, 0, allocation->bytes, describe);
        access_.space = allocation->storage == Storage::constant ? Space::constant : Space::global;
        access_.base = allocation->data.get();
    }

    Warp& warp_;
    const Instruction& instruction_;
    const Reference& reference_;
    uint32_t slot_;
    Access& access_;
};

}  // namespace

void resolve_with_care(Warp& warp, const Instruction& instruction, const Reference& reference, uint32_t slot,
                       Access& access) {
    Resolver(warp, instruction, reference, slot, access).run();
}

std::byte* resolve_lane(Warp& warp, const Instruction& instruction, int lane, Address address, uint32_t bytes) {
    Access access{.lanes = lane_bit(lane), .bytes = bytes};
    access.offsets.fill(address - (is_window(slot_of(address)) ? 0 : slot_origin));
    resolve_with_care(warp, instruction, {{}, 0, Space::generic, Use::read, bytes}, slot_of(address), access);
    return access.at(lane);
}

void count_access(Warp& warp, const Instruction& instruction, const Access& access, Use use) {
    Tally& tally = warp.block.tally.lines[instruction.line];
    if (access.space == Space::shared) {
        tally[Tally::shared_requests] += 1;
        tally[Tally::bank_conflicts] += count_bank_conflicts(access);
    } else if (access.space == Space::global) {
        const int first = use == Use::read ? Tally::load_requests : Tally::store_requests;
        const Sectors sectors = count_sectors(access);
        tally[first] += 1;
        tally[first + 1] += sectors.touched;
        tally[first + 2] += sectors.ideal;
    } else if (access.space != Space::local) {  // A kernel's parameters are constant memory too.
        tally[Tally::constant_requests] += 1;
        tally[Tally::constant_replays] += count_distinct_offsets(access) - 1;
    }
}

}  // namespace kernelab::sim
