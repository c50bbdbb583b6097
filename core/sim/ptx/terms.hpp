// The parts of the grammar that need no context: operands and the declarations of variables.
#pragma once

#include "sim/ptx/lexer.hpp"
#include "sim/ptx/syntax.hpp"

namespace kernelab::sim::ptx {

uint64_t parse_count(Lexer& lexer);
Term parse_term(Lexer& lexer);

/// What follows the state space: ".align 4 .b8 table[16] = {1, 2}". There may be several names if `many`.
std::vector<Variable> parse_variables(Lexer& lexer, Space space, bool many);

}  // namespace kernelab::sim::ptx
