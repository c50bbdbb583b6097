#pragma once

#include <string>
#include <vector>

#include "base/hash.hpp"

namespace kernelab::testing {

/// Seeded expressions of `i` and `n` that use every exact operator, with operands at the edges of 64 bits.
class RandomExpressions {
  public:
    explicit RandomExpressions(uint64_t seed) : state_(seed) {}

    std::string integer(int depth) {
        if (depth == 0)
            return pick(
                {"i", "i", "(i - 5)", "n", "0", "1", "2", "7", "(-3)", "63", "3037000500", "9223372036854775807"});
        const std::string a = integer(depth - 1), b = integer(below(depth));
        switch (below(8)) {
            case 0: return pick({"min", "max", "xor", "ceil_div"}) + "(" + a + ", " + b + ")";
            case 1: return "(" + pick({"-", "~", "abs", "not "}) + "(" + a + "))";
            case 2:
                return "(" + a + " if " + b + pick({" < ", " >= ", " == ", " != "}) + "i <= n else " +
                       integer(depth - 1) + ")";
            case 3: return pick({"floor", "ceil", "round", "int"}) + "(" + real(depth - 1) + ")";
            case 4: return "(" + a + pick({" << ", " >> ", " ** "}) + "(i % 5))";
            case 5: return pick({"sum", "min", "max"}).append("(" + a + " - k for k in range(1, i % 4 + 2))");
            default:
                return "(" + a + pick({" + ", " - ", " * ", " // ", " % ", " & ", " | ", " and ", " or "}) + b + ")";
        }
    }

    std::string real(int depth) {
        if (depth == 0) return pick({"(i / 4)", "0.1", "(-2.5)", "1e300", "float(i)", "(n / 7)"});
        const std::string a = real(depth - 1), b = below(2) == 0 ? real(depth - 1) : integer(depth - 1);
        if (below(5) == 0) return "sqrt(abs(" + a + "))";
        return "(" + a + pick({" + ", " - ", " * ", " / ", " // ", " % "}) + b + ")";
    }

    int below(int limit) { return static_cast<int>((state_ = mix_bits(state_)) % limit); }

  private:
    std::string pick(const std::vector<const char*>& choices) {
        return choices[below(static_cast<int>(choices.size()))];
    }

    uint64_t state_;
};

}  // namespace kernelab::testing
