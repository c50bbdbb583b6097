// A warp always runs the lanes with the lowest address, and lanes that meet go on together. That reconverges them
// where hardware does if every block comes after the blocks that lead to it, a loop's blocks lie together, and
// a loop's lanes all pass through its end before any starts the next round. The compiler's own order promises none
// of this, so the blocks are sorted here.
#include <algorithm>

#include "base/error.hpp"
#include "sim/decode/builder.hpp"
#include "sim/ops/opcodes.hpp"

namespace kernelab::sim {
namespace {

constexpr uint32_t none = ~uint32_t{0};
constexpr int max_loop_depth = 200;

struct BasicBlock {
    uint32_t begin = 0, end = 0;
    uint32_t fallthrough = none;
    std::vector<uint32_t> successors;

    uint32_t address = none;  // In the new code,
    uint32_t latch = none;    // and for a loop's header, the jump at the loop's end.

    uint32_t region = 0, order = 0, lowest = 0;  // For finding loops.
};

/// A block, or the end of the loop that it heads.
struct Place {
    uint32_t block;
    bool is_latch;
};

class Layout {
  public:
    explicit Layout(Function& function) : function_(function), block_at_(function.code.size() + 1) {}

    void run() {
        find_blocks();
        arrange(0, {0}, 0);
        emit();
    }

  private:
    void find_blocks() {
        const std::vector<bool> leaders = find_leaders(function_);
        for (uint32_t index = 0; index < function_.code.size(); ++index) {
            if (leaders[index]) blocks_.push_back({.begin = index});
            blocks_.back().end = index + 1;
            block_at_[index] = blocks_.size() - 1;
        }
        for (BasicBlock& block : blocks_) {
            Instruction& last = function_.code[block.end - 1];
            for (const uint32_t target : targets_of(last)) block.successors.push_back(block_at_[target]);
            if (last.guard || last.flow == Flow::next || last.flow == Flow::pause) {
                block.fallthrough = block_at_[block.end];
                block.successors.push_back(block.fallthrough);
            }
        }
    }

    std::span<uint32_t> targets_of(Instruction& instruction) {
        if (instruction.flow == Flow::table) return function_.jump_tables[instruction.target];
        return {&instruction.target, instruction.flow == Flow::jump ? size_t{1} : 0};
    }

    /// Tarjan's strongly connected components of a region, last first. Each ends with the block it was entered by.
    std::vector<std::vector<uint32_t>> components(uint32_t region, const std::vector<uint32_t>& roots) {
        std::vector<std::vector<uint32_t>> found;
        std::vector<uint32_t> open;
        std::vector<std::pair<uint32_t, size_t>> path;
        uint32_t visited = 0;
        const auto enter = [&](uint32_t index) {
            if (blocks_[index].region != region || blocks_[index].order != 0) return;
            blocks_[index].order = blocks_[index].lowest = ++visited;
            open.push_back(index);
            path.emplace_back(index, 0);
        };
        for (const uint32_t root : roots) {
            for (enter(root); !path.empty();) {
                const uint32_t index = path.back().first;
                BasicBlock& block = blocks_[index];
                if (path.back().second < block.successors.size()) {
                    enter(block.successors[path.back().second++]);
                    continue;
                }
                path.pop_back();
                for (const uint32_t next : block.successors) {
                    if (blocks_[next].region == region) block.lowest = std::min(block.lowest, blocks_[next].lowest);
                }
                if (block.lowest == block.order) found.push_back(close_component(open, index));
            }
        }
        return found;
    }

    /// Moves the blocks down to `root` into a region of their own.
    std::vector<uint32_t> close_component(std::vector<uint32_t>& open, uint32_t root) {
        std::vector<uint32_t> members;
        ++regions_;
        do {
            members.push_back(open.back());
            open.pop_back();
            blocks_[members.back()].region = regions_;
            blocks_[members.back()].order = 0;
        } while (members.back() != root);
        return members;
    }

    void arrange(uint32_t region, const std::vector<uint32_t>& roots, int depth) {
        if (depth > max_loop_depth) throw PointFailure(Status::skipped, "loops nest too deeply for the simulator");
        const std::vector<std::vector<uint32_t>> parts = components(region, roots);
        for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
            const uint32_t header = part->back();
            places_.push_back({header, false});
            if (part->size() == 1) continue;
            // Without its header, a loop falls apart into plain blocks and inner loops.
            arrange(std::exchange(blocks_[header].region, none), blocks_[header].successors, depth + 1);
            places_.push_back({header, true});
        }
    }

    /// Until addresses are known, targets are instructions of the old code.
    void emit() {
        std::vector<Instruction> code;
        code.reserve(function_.code.size() + places_.size());
        for (size_t index = 0; index < places_.size(); ++index) {
            BasicBlock& block = blocks_[places_[index].block];
            if (places_[index].is_latch) {
                block.latch = code.size();
                code.push_back(uncounted_jump(block.begin));
                continue;
            }
            block.address = code.size();
            code.insert(code.end(), function_.code.begin() + block.begin, function_.code.begin() + block.end);
            const bool is_next = index + 1 < places_.size() && places_[index + 1].block == block.fallthrough;
            if (block.fallthrough != none && !is_next) code.push_back(uncounted_jump(blocks_[block.fallthrough].begin));
        }
        for (uint32_t address = 0; address < code.size(); ++address) {
            for (uint32_t& target : targets_of(code[address])) {
                const BasicBlock& block = blocks_[block_at_[target]];
                const bool repeats_loop = block.latch != none && block.address <= address && address < block.latch;
                target = repeats_loop ? block.latch : block.address;
            }
        }
        function_.code = std::move(code);
    }

    Function& function_;
    std::vector<BasicBlock> blocks_;
    std::vector<uint32_t> block_at_;
    std::vector<Place> places_;
    uint32_t regions_ = 0;
};

}  // namespace

std::vector<bool> find_leaders(const Function& function) {
    std::vector<bool> leaders(function.code.size() + 1);
    leaders.front() = leaders.back() = true;
    for (size_t index = 0; index < function.code.size(); ++index) {
        const Instruction& instruction = function.code[index];
        if (instruction.flow == Flow::next || instruction.flow == Flow::pause) continue;
        leaders[index + 1] = true;
        if (instruction.flow == Flow::jump) leaders[instruction.target] = true;
        if (instruction.flow != Flow::table) continue;
        for (const uint32_t target : function.jump_tables[instruction.target]) leaders[target] = true;
    }
    return leaders;
}

void lay_out(Function& function) { Layout(function).run(); }

}  // namespace kernelab::sim
