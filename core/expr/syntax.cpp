#include "expr/syntax.hpp"

#include <utility>

namespace kernelab::expr {

Node literal(Value value) { return {.kind = Node::Kind::literal, .value = std::move(value)}; }

std::set<std::string> free_names(const Node& node) {
    std::set<std::string> names;
    if (node.kind == Node::Kind::name || node.kind == Node::Kind::element || node.kind == Node::Kind::slice)
        names.insert(node.name);
    for (const Node& operand : node.operands) {
        std::set<std::string> inner = free_names(operand);
        if (node.kind == Node::Kind::fold && &operand == &node.operands.back()) inner.erase(node.variable);
        names.merge(inner);
    }
    return names;
}

std::vector<const Node*> conjuncts(const Node& node) {
    if (node.kind != Node::Kind::both) return {&node};
    std::vector<const Node*> parts = conjuncts(node.operands[0]);
    for (const Node* part : conjuncts(node.operands[1])) parts.push_back(part);
    return parts;
}

}  // namespace kernelab::expr
