#include "jit/source/declaration.hpp"

#include <algorithm>

namespace kernelab::jit {
namespace {

using Tokens = std::span<const Token>;

bool is_keyword(std::string_view word) {
    return is_one_of(word,
                     "const volatile static extern inline constexpr typedef struct class union enum unsigned signed "
                     "int long short char float double void bool auto typename final mutable register __restrict "
                     "__restrict__ __device__ __constant__ __shared__ __managed__");
}

bool has(Tokens tokens, std::string_view words) {
    return std::any_of(tokens.begin(), tokens.end(), [&](const Token& token) { return is_one_of(token.text, words); });
}

Tokens inside(Tokens tokens, size_t open) { return tokens.subspan(open + 1, closer_of(tokens, open) - open - 1); }

std::vector<std::string> spelt_list(Tokens tokens) {
    std::vector<std::string> items;
    for (const Tokens item : split_at_commas(tokens))
        if (item.size() != 1 || item[0] != "void") items.push_back(spelt(item));
    return items;
}

/// A token that no bracket encloses, or else a whole bracketed group.
struct Item {
    Token token;
    Tokens group;
};

std::vector<Item> outer_items(Tokens tokens) {
    std::vector<Item> items;
    for (size_t at = 0; at < tokens.size(); ++at) {
        const Token& token = tokens[at];
        if (token == "operator") {
            while (at + 1 < tokens.size() && tokens[at + 1] != "(") ++at;
            items.push_back({token});
            continue;
        }
        const bool follows_name = at > 0 && tokens[at - 1].kind == Token::name;
        const bool opens = is_one_of(token.text, "( [ {") || (token == "<" && follows_name);
        const size_t close = opens ? closer_of(tokens, at) : tokens.size();
        const bool is_attribute = (token == "(" && follows_name && takes_parentheses(tokens[at - 1].text)) ||
                                  (token == "[" && at + 1 < tokens.size() && tokens[at + 1] == "[");
        if (close == tokens.size()) {
            if (!takes_parentheses(token.text)) items.push_back({token});
            continue;
        }
        if (!is_attribute) items.push_back({token, inside(tokens, at)});
        at = close;
    }
    return items;
}

/// The `(*name)` of a pointer to a function or an array.
bool is_nested_declarator(const Item& item) {
    return item.token == "(" && !item.group.empty() && is_one_of(item.group[0].text, "* &");
}

/// Notes what stands around the name that ends just before `end`: `Owner<T>::name<arguments>`.
void read_name(std::span<const Item> items, size_t end, Declaration& declaration) {
    if (end > 0 && items[end - 1].token == "<") declaration.template_arguments = spelt(items[--end].group);
    if (end == 0 || items[end - 1].token.kind != Token::name || is_keyword(items[end - 1].token.text)) return;
    declaration.names.emplace_back(items[--end].token.text);
    if (end > 0 && items[end - 1].token == "~") --end;
    if (end < 2 || items[--end].token != "::") return;
    if (items[end - 1].token == "<") --end;
    if (end > 0 && !is_keyword(items[end - 1].token.text)) declaration.owner = items[end - 1].token.text;
}

/// The names in `a = 1, *b, c[4], (*d)(int)`.
void read_declarators(std::span<const Item> items, Declaration& declaration) {
    bool is_named = false;
    for (size_t at = 0; at < items.size(); ++at) {
        const Item& item = items[at];
        if (!is_named && is_nested_declarator(item)) {
            for (const Token& token : item.group)
                if (token.kind == Token::name && !is_keyword(token.text)) declaration.names.emplace_back(token.text);
            is_named = true;
        }
        if (!is_named && is_one_of(item.token.text, ", ; = [ ( { :")) {
            read_name(items, at, declaration);
            is_named = true;
        }
        if (item.token == ",") is_named = false;
    }
}

size_t find_item(std::span<const Item> items, std::string_view words) {
    return std::find_if(items.begin(), items.end(),
                        [&](const Item& item) { return is_one_of(item.token.text, words); }) -
           items.begin();
}

/// `key` is at `struct`, `class`, `union` or `enum`.
void read_class(std::span<const Item> items, size_t key, Declaration& declaration) {
    const std::span<const Item> rest = items.subspan(key);
    const size_t body = find_item(rest, "{");
    size_t end = find_item(rest, "{ : ;");
    if (end > 0 && rest[end - 1].token == "final") --end;
    read_name(rest, end, declaration);
    declaration.kind = Declaration::type;
    declaration.is_specialization = !declaration.template_arguments.empty();
    if (body == rest.size()) return;
    declaration.has_body = true;
    declaration.is_class = rest[0].token != "enum";
    if (!declaration.is_class)
        for (const Tokens constant : split_at_commas(rest[body].group))
            if (!constant.empty()) declaration.names.emplace_back(constant[0].text);
    read_declarators(rest.subspan(body + 1), declaration);
}

/// `int n(5)` and `dim3 block(N / 2)` are variables.
bool could_be_parameters(Tokens group) {
    for (const Tokens part : split_at_commas(group)) {
        if (!part.empty() && (part[0].kind == Token::number || part[0].kind == Token::literal || part[0] == "-"))
            return false;
        if (part.size() > 1 && is_one_of(part[1].text, "/ + -")) return false;
    }
    return true;
}

void read_function(std::span<const Item> items, size_t open, Declaration& declaration) {
    declaration.kind = Declaration::function;
    read_name(items, open, declaration);
    declaration.is_operator = items[open - 1].token == "operator";
    declaration.parameters = spelt_list(items[open].group);
    declaration.has_body = items.back().token == "{";
    declaration.is_defaulted = find_item(items.subspan(open), "default delete") < items.size() - open;
}

void read_kind(std::span<const Item> items, Declaration& declaration) {
    const size_t stop = find_item(items, "( = { ; [");
    const std::span<const Item> head = items.first(stop);
    const auto says = [&](std::string_view words) { return find_item(head, words) < stop; };
    const std::string_view first = items[0].token.text, follower = stop < items.size() ? items[stop].token.text : "";
    declaration.is_kernel = says("__global__");
    declaration.is_device = says("__global__ __device__ __constant__ __shared__ __managed__");
    declaration.is_constant = says("constexpr consteval");
    declaration.is_static = says("static");
    declaration.is_virtual = says("virtual") || find_item(items, "override") < items.size();

    const size_t key = find_item(head, "struct class union enum");
    const bool is_forward =
        follower == ";" && key + 2 + static_cast<size_t>(first == "enum" && says("class :")) >= stop;
    if (first == "static_assert") {
        declaration.kind = Declaration::assertion;
    } else if (first == "using" && says("namespace")) {
        declaration.kind = Declaration::using_directive;
        const size_t name = items.size() > 2 && items[2].token == "::" ? 3 : 2;
        if (name < items.size()) declaration.names.emplace_back(items[name].token.text);
    } else if (is_one_of(first, "using namespace concept")) {
        declaration.kind = Declaration::type;
        read_name(items, stop, declaration);
    } else if (key < stop && (follower == "{" || is_forward)) {
        read_class(items, key, declaration);
    } else if (follower == "(" && stop > 0 && !says("typedef") && !is_nested_declarator(items[stop]) &&
               could_be_parameters(items[stop].group) &&
               // `const dim3 block(X, Y);` has the form of a prototype.
               (items.back().token != ";" || declaration.is_device || !says("const") || says("* & operator") ||
                items[stop].group.empty())) {
        read_function(items, stop, declaration);
    } else {
        declaration.kind = says("typedef") ? Declaration::type : Declaration::variable;
        declaration.is_constant = declaration.is_constant || says("const");
        declaration.has_body = follower != ";";
        read_declarators(items, declaration);
        if (declaration.names.empty()) declaration.kind = Declaration::other;
    }
}

}  // namespace

bool takes_parentheses(std::string_view word) {
    return is_one_of(word,
                     "__launch_bounds__ __align__ __attribute__ __declspec __cluster_dims__ __maxnreg__ __block_size__ "
                     "__builtin_align__ alignas decltype __typeof__ typeof noexcept throw requires _Pragma");
}

Declaration describe_declaration(Tokens tokens) {
    Declaration declaration;
    if (tokens.size() > 1 && tokens[0] == "extern" && tokens[1] == "template") tokens = tokens.subspan(1);
    bool is_instantiation = false, is_full_specialization = false;
    while (tokens.size() > 1 && tokens[0] == "template") {
        const size_t close = tokens[1] == "<" ? closer_of(tokens, 1) : 0;
        if (close == tokens.size()) return declaration;
        is_instantiation = close == 0;
        is_full_specialization = close == 2;
        if (close > 0) declaration.template_parameters = spelt_list(inside(tokens, 1));
        tokens = tokens.subspan(close + 1);
    }
    const std::vector<Item> items = outer_items(tokens);
    if (!items.empty()) read_kind(items, declaration);
    declaration.is_specialization = declaration.is_specialization || is_full_specialization;
    if (is_instantiation) declaration.kind = Declaration::instantiation;
    // A lambda's annotation follows its brackets.
    if (declaration.kind == Declaration::variable && has(tokens, "__device__")) declaration.is_device = true;
    return declaration;
}

size_t end_of_declaration(Tokens tokens, size_t first) {
    bool has_parameters = false, has_initializer = false, in_member_list = false, is_class = false;
    for (size_t at = first; at < tokens.size(); ++at) {
        const Token& token = tokens[at];
        const std::string_view before = at > first ? tokens[at - 1].text : "";
        if (token == ";") return at + 1;
        if (token == "}") return std::max(at, first + 1);
        if (token == "operator")
            while (at + 1 < tokens.size() && !is_one_of(tokens[at + 1].text, "( ;")) ++at;
        if (token == "=") has_initializer = true;
        if (token == ":" && has_parameters) in_member_list = true;
        if (is_one_of(token.text, "struct class union enum") && !has_parameters) is_class = true;
        if (token == "<" && !has_initializer)
            if (const size_t close = closer_of(tokens, at); close < tokens.size()) at = close;
        if (!is_one_of(token.text, "( [ {")) continue;

        const bool follows_name = at > first && tokens[at - 1].kind == Token::name;
        // In `struct ALIGN(16) Ray {` the parentheses are a macro's.
        const bool follows_key = is_class && at >= first + 2 && is_one_of(tokens[at - 2].text, "struct class union");
        if (token == "(" && !takes_parentheses(before) && !follows_key) has_parameters = true;
        const bool initializes_member = in_member_list && (follows_name || before == ">");
        const bool is_body = token == "{" && has_parameters && !has_initializer && !initializes_member;
        at = closer_of(tokens, at);
        if (is_body && (at + 1 >= tokens.size() || tokens[at + 1] != "catch")) return std::min(at + 1, tokens.size());
    }
    return tokens.size();
}

}  // namespace kernelab::jit
