// What one declaration declares, judged from its tokens alone.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "jit/source/tokens.hpp"

namespace kernelab::jit {

struct Declaration {
    enum Kind {
        function,
        variable,
        type,             ///< A class, enum, typedef, alias, concept or using-declaration.
        using_directive,  ///< Its name is the first of the namespace's.
        assertion,
        instantiation,  ///< An explicit one.
        other,
    };

    Kind kind = other;
    std::vector<std::string> names;  ///< Without qualification. An enum's include its constants.
    std::string owner;               ///< What qualifies the name: Shape, in `Shape<T>::area`.

    bool is_kernel = false;
    bool is_device = false;    ///< It has __global__, __device__, __constant__ or the like.
    bool is_constant = false;  ///< constexpr, or a const variable.
    bool is_static = false;
    bool is_virtual = false;
    bool is_defaulted = false;  ///< Or deleted.
    bool is_operator = false;
    bool is_specialization = false;  ///< Of a template, in part or in full.
    bool is_class = false;
    bool has_body = false;

    // As written. The parameters are a function's.
    std::vector<std::string> template_parameters, parameters;
    std::string template_arguments;
};

/// The tokens are those of one whole declaration, with macros expanded.
Declaration describe_declaration(std::span<const Token> tokens);

/// Where the declaration that starts at `first` ends: past its semicolon or its function's body.
size_t end_of_declaration(std::span<const Token> tokens, size_t first);

/// Whether parentheses after this word are an attribute's or an operand's, and not a function's.
bool takes_parentheses(std::string_view word);

}  // namespace kernelab::jit
