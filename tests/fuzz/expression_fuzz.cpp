// Any text gives an Error or a tree, and any tree gives an Error or a value, and an Error or CUDA.
#include "base/error.hpp"
#include "expr/emit.hpp"

using namespace kernelab;

namespace {

/// Values of every kind, and the integers at which arithmetic goes wrong.
struct Names : expr::Scope {
    std::optional<expr::Value> find(const std::string& name) const override {
        if (name == "n") return int64_t{12};
        if (name == "big") return INT64_MAX;
        if (name == "least") return INT64_MIN;
        if (name == "half") return 0.5;
        if (name == "T") return std::string("float");
        if (name == "x" || name == "k") return expr::BufferRef{name};
        return Scope::find(name);
    }
    std::vector<int64_t> shape(const std::string&) const override { return {3, 4}; }
    expr::Value element(const std::string&, const std::string&, int64_t index) const override { return index; }
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    expr::Node tree;
    try {
        tree = expr::parse({reinterpret_cast<const char*>(data), size});
        expr::free_names(tree);
    } catch (const Error&) {
        return 0;
    }
    try {
        const expr::Value value = expr::evaluate(tree, Names());
        expr::describe(value);
        expr::to_integer(value);
    } catch (const Error&) {
    }
    try {
        const auto holds_floats = [](const expr::Operand& operand) { return operand.buffer == "x"; };
        expr::emit_cuda(tree, Names(), holds_floats, {size % 3 == 0, size % 2 == 0});
    } catch (const Error&) {
    }
    return 0;
}
