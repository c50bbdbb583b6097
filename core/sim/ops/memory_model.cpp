#include "sim/ops/memory_model.hpp"

#include <atomic>

#include "sim/exec/taint.hpp"

namespace kernelab::sim {

void take_ordering(Decoder& decoder) {
    Instruction& instruction = decoder.instruction;
    decoder.ignore({"weak", "cta", "gpu", "sys"});
    instruction.assumes_lockstep = decoder.has("volatile");
    instruction.releases = decoder.take_any({"release", "acq_rel"}).has_value();
    instruction.is_strong = decoder.take_any({"volatile", "relaxed", "acquire"}) || instruction.releases;
}

bool take_cache_hints(Decoder& decoder) {
    decoder.ignore({"nc",
                    "ca",
                    "cg",
                    "cs",
                    "lu",
                    "cv",
                    "wb",
                    "wt",
                    "L1::evict_normal",
                    "L1::evict_unchanged",
                    "L1::evict_first",
                    "L1::evict_last",
                    "L1::no_allocate",
                    "L2::evict_normal",
                    "L2::evict_unchanged",
                    "L2::evict_first",
                    "L2::evict_last",
                    "L2::64B",
                    "L2::128B",
                    "L2::256B"});
    return decoder.take("L2::cache_hint");
}

void run_fence(Warp& warp, const Instruction& /*instruction*/, Mask /*lanes*/) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (warp.block.is_checked) warp.block.shared.order.fence(warp.index);
}

void note_strong_read(Warp& warp, const Instruction& instruction, const Access& access) {
    if (!instruction.polls) return;
    warp.note_poll(access);
    if (warp.block.is_checked && !(instruction.assumes_lockstep && access.space == Space::shared))
        warp.block.shared.order.read_flag(warp.index);
}

void taint_unwritten(Warp& warp, const Instruction& instruction, const Access& access, Operand result, uint32_t shift,
                     uint32_t bytes) {
    const auto is_unwritten = [&](int lane) {
        return warp.block.shared.is_unwritten(access.offset(lane) + shift, bytes);
    };
    const Mask unwritten = access.lanes() & lanes_where(is_unwritten);
    if (unwritten == 0) return;
    warp.set(result, unwritten, {});
    set_taint(warp, result, unwritten, {unwritten, warp.user_line(instruction)});
}

}  // namespace kernelab::sim
