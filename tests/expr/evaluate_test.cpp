#include "expr/evaluate.hpp"

#include <doctest/doctest.h>

#include <map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "support/errors.hpp"
#include "support/random_expressions.hpp"

namespace kernelab::expr {
namespace {

struct TestScope : Scope {
    std::optional<Value> find(const std::string& name) const override {
        const auto found = values.find(name);
        return found == values.end() ? std::nullopt : std::optional(found->second);
    }
    std::vector<int64_t> shape(const std::string&) const override { return {4, 5}; }

    std::map<std::string, Value> values = {
        {"n", int64_t{10}}, {"T", std::string("float")}, {"x", BufferRef{"x"}}, {"y", BufferRef{"y"}}};
};

Value value_of(const std::string& text) { return evaluate(parse(text), TestScope()); }
std::string text_of(const std::string& text) { return to_text(value_of(text)); }

}  // namespace

TEST_CASE("operators have Python's precedence and meaning") {
    const std::vector<std::pair<std::string, std::string>> cases = {{"2 + 3 * 4", "14"},
                                                                    {"-2**2", "-4"},
                                                                    {"2**3**2", "512"},
                                                                    {"2**-1", "0.5"},
                                                                    {"7 / 2", "3.5"},
                                                                    {"8 / 2", "4.0"},
                                                                    {"-7 // 2", "-4"},
                                                                    {"-7 % 3", "2"},
                                                                    {"7 % -3", "-2"},
                                                                    {"7.5 // 2", "3.0"},
                                                                    {"1 << 2 + 1", "8"},
                                                                    {"6 & 3 == 2", "true"},
                                                                    {"1 < n <= 10", "true"},
                                                                    {"3 > 2 > 2", "false"},
                                                                    {"0 or 5", "5"},
                                                                    {"2 && !0", "true"},
                                                                    {"not 1 == 2", "true"},
                                                                    {"1 if n > 20 else 2 if n > 5 else 3", "2"},
                                                                    {"min(4, n, 2)", "2"},
                                                                    {"ceil_div(-7, 2)", "-3"},
                                                                    {"xor(6, 3)", "5"},
                                                                    {"round(2.5)", "2"},
                                                                    {"1_000 + 0x10 + 1e1", "1026.0"},
                                                                    {"T == 'float'", "true"},
                                                                    {"len(x) + len(x[2:5])", "23"},
                                                                    {"sum(k * k for k in range(n))", "285"},
                                                                    {"max(n - k for k in range(2, n, 3))", "8"},
                                                                    {"sum(n for n in range(3))", "3"}};
    for (const auto& test : cases) CHECK_MESSAGE(text_of(test.first) == test.second, test.first);
}

TEST_CASE("a branch that is not taken is not evaluated") {
    CHECK(text_of("1 // 0 if n < 0 else 3") == "3");
    CHECK(text_of("n < 0 and 1 // 0") == "false");
}

TEST_CASE("a value may be a buffer, a slice or null") {
    CHECK(value_of("x if n % 2 else y") == Value(BufferRef{"y"}));
    CHECK(value_of("x[n:]") == Value(BufferRef{"x", 10, 20}));
    CHECK(value_of("null") == Value(Null{}));
    CHECK_FAILS(value_of("x[5:21]"), "not within its 20 elements");
    CHECK_FAILS(value_of("x + 1"), "the buffer 'x' is not a number");
}

TEST_CASE("integers are exact, and overflow is an error") {
    CHECK(text_of("2**62 - 1 + 2**62") == "9223372036854775807");
    CHECK(text_of("(-2)**63") == "-9223372036854775808");
    for (const char* text :
         {"2**63", "2**62 * 2", "1 << 63", "1 << 200", "-(-2)**63", "(-2)**63 // -1", "abs((-2)**63)"})
        CHECK_FAILS(value_of(text), "overflow");
    CHECK_FAILS(value_of("9223372036854775808"), "64-bit");
    CHECK_FAILS(to_integer(value_of("n / 4")), "ceil_div");
    CHECK_FAILS(value_of("1 % 0"), "division by zero");
}

TEST_CASE("what people type from C is refused with the way to say it") {
    CHECK_FAILS(parse("2^24"), "xor");
    CHECK_FAILS(parse("n > 1 ? 2 : 3"), "a if condition else b");
    CHECK_FAILS(parse("n = 1"), "==");
    CHECK_FAILS(parse("2.5f"), "without a suffix");
    CHECK_FAILS(parse("1,000"), "no commas");
    CHECK_FAILS(parse("{n} * 2"), "no braces");
    CHECK_FAILS(parse("x[1][2]"), "x[row, column]");
    CHECK_FAILS(parse("ceildiv(1, 2)"), "did you mean 'ceil_div'");
    CHECK_FAILS(parse("(1 + 2"), "ends where ')' should be");
}

TEST_CASE("size is limited") {
    CHECK_FAILS(parse(std::string(500, '(') + "1" + std::string(500, ')')), "nested");
    CHECK_FAILS(parse("1" + replace_all(std::string(500, '+'), "+", "+1")), "nested");
    CHECK_FAILS(parse(std::string(longest_expression + 1, ' ')), "longer");
    CHECK_FAILS(value_of("sum(k for k in range(2**40))"), "terms");
}

TEST_CASE("free names leave out what a sum binds") {
    CHECK(free_names(parse("sum(in[k] for k in range(3))")) == std::set<std::string>{"in"});
    CHECK(free_names(parse("sum(x[k] * a for k in range(k0, k))")) == std::set<std::string>{"a", "k", "k0", "x"});
    CHECK(free_names(parse("sum(k for k in range(device.cc))")) == std::set<std::string>{"device.cc"});
}

TEST_CASE("seeded expressions give what Python gives") {
    testing::RandomExpressions random(1);
    std::string program = "from math import *\nceil_div = lambda a, b: -(-a // b)\nxor = lambda a, b: a ^ b\nn = 10\n";
    size_t compared = 0;
    for (int64_t turn = 0; turn < 1500; ++turn) {
        const std::string text = turn % 3 == 0 ? random.real(2) : random.integer(3);
        TestScope scope;
        scope.values["i"] = turn % 13;
        try {
            const Value value = evaluate(parse(text), scope);
            const std::string number =
                is_integer(value) ? std::to_string(to_integer(value)) : "float('" + to_text(value) + "')";
            program += formatted("i = {}\nv, w = {}, {}\nif v != w and not (isnan(v) and isnan(w)): print({}, v, w)\n",
                                 turn % 13, text, number, turn);
            ++compared;
        } catch (const Error& error) {
            // Python's integers are unbounded, so only its other errors can be compared.
            if (testing::contains(error.what(), "by zero"))
                program +=
                    formatted("i = {}\ntry: print('no error', {})\nexcept ZeroDivisionError: pass\n", turn % 13, text);
        }
    }
    CHECK(compared > 1000);
    const TempFolder folder;
    write_file_atomically(folder.path() / "oracle.py", program);
    const CommandResult python = run_command({.command = {"python3", (folder.path() / "oracle.py").string()}});
    CHECK(python.exit.success());
    CHECK_MESSAGE(python.output.empty(), python.output);
}

}  // namespace kernelab::expr
