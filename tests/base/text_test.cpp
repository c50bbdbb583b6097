#include "base/text.hpp"

#include <doctest/doctest.h>

namespace kernelab {

TEST_CASE("a misspelling gets the nearest name, and anything else the choices") {
    const std::vector<std::string> keys = {"grid", "block", "shared"};
    CHECK(suggestion("blokc", keys) == "; did you mean 'block'?");
    CHECK(suggestion("GRID", keys) == "; did you mean 'grid'?");
    CHECK(suggestion("threads", keys) == "; the choices are grid, block, shared");
}

TEST_CASE("splitting keeps empty parts, and joining undoes it") {
    CHECK(split("a,,b,", ',') == std::vector<std::string>{"a", "", "b", ""});
    CHECK(join(split("a,,b,", ','), ",") == "a,,b,");
}

TEST_CASE("numbers are read whole or not at all") {
    CHECK(parse_integer("-12") == -12);
    CHECK_FALSE(parse_integer("12 "));
    CHECK_FALSE(parse_integer("9223372036854775808"));
    CHECK(parse_real("2.5e3") == 2500.0);
    CHECK_FALSE(parse_real("2,5"));
}

TEST_CASE("shell words are quoted only where they must be") {
    CHECK(shell_quote("runs/a-1.toml") == "runs/a-1.toml");
    CHECK(shell_quote("it's $HOME") == "'it'\\''s $HOME'");
    CHECK(shell_quote("") == "''");
}

}  // namespace kernelab
