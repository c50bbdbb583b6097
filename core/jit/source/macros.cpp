#include "jit/source/macros.hpp"

#include <algorithm>

namespace kernelab::jit {
namespace {

/// The arguments between a pair of parentheses. Those past `count` join the last.
std::vector<std::string> arguments_in(std::span<const Token> tokens, size_t count) {
    std::vector<std::string> arguments(std::max<size_t>(count, 1));
    size_t current = 0;
    int depth = 0;
    for (const Token& token : tokens) {
        depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
        if (token == "," && depth == 0 && current + 1 < count)
            ++current;
        else
            arguments[current].append(arguments[current].empty() ? "" : " ").append(token.text);
    }
    return arguments;
}

std::string substituted(const std::vector<Token>& body, const std::vector<std::string_view>& parameters,
                        const std::vector<std::string>& arguments) {
    std::string text;
    bool is_pasted = false;
    for (size_t at = 0; at < body.size(); ++at) {
        if (body[at] == "#" && at + 1 < body.size()) {
            is_pasted = body[++at] == "#";
            if (!is_pasted) text += " \"\"";
            continue;
        }
        const auto parameter = std::find(parameters.begin(), parameters.end(), body[at].text);
        if (!is_pasted) text += ' ';
        text += parameter == parameters.end() ? body[at].text : arguments[parameter - parameters.begin()];
        is_pasted = false;
    }
    return text;
}

}  // namespace

struct MacroTable::Expansion {
    std::string text;
    std::vector<std::string_view> open;  ///< The macros being expanded.
    int64_t budget = 200'000;            ///< Bytes of work left.
};

MacroTable::MacroTable(const SourceTree& tree) {
    for (const SourceFile& file : tree.files) {
        for (const Token& token : file.tokens) {
            if (token.kind != Token::directive) continue;
            const std::vector<Token> words = directive_words(token);
            if (words.size() < 2 || words[0] != "define") continue;
            Definition definition;
            auto word = words.begin() + 2;
            if (word != words.end() && *word == "(" && word->text.begin() == words[1].text.end()) {
                definition.takes_arguments = true;
                for (++word; word != words.end() && *word != ")"; ++word) {
                    if (word->kind == Token::name) definition.parameters.push_back(word->text);
                    if (*word == "." && is_one_of((word - 1)->text, ", ("))
                        definition.parameters.emplace_back("__VA_ARGS__");
                }
                if (word != words.end()) ++word;
            }
            definition.body.assign(word, words.end());
            definitions_[std::string(words[1].text)].push_back(std::move(definition));
        }
    }
}

void MacroTable::add_words(std::string_view name, NameSet& words) const {
    std::vector<std::string_view> pending = {name};
    while (!pending.empty()) {
        const auto found = definitions_.find(pending.back());
        pending.pop_back();
        if (found == definitions_.end()) continue;
        for (const Definition& definition : found->second)
            for (const Token& token : definition.body)
                if (std::count(definition.parameters.begin(), definition.parameters.end(), token.text) == 0 &&
                    words.emplace(token.text).second)
                    pending.push_back(token.text);
    }
}

bool MacroTable::always_reaches(std::span<const Token> condition, std::string_view word, NameSet& settled) const {
    const auto reaches = [&](const Definition& each) {
        return std::count(each.parameters.begin(), each.parameters.end(), word) == 0 &&
               always_reaches(each.body, word, settled);
    };
    for (size_t at = 0; at < condition.size(); ++at) {
        if (condition[at] == word) return true;
        const bool is_only_named = (at > 0 && condition[at - 1] == "defined") ||
                                   (at > 1 && condition[at - 2] == "defined" && condition[at - 1] == "(");
        const auto found = definitions_.find(condition[at].text);
        if (is_only_named || found == definitions_.end() || !settled.insert(found->first).second) continue;
        if (std::all_of(found->second.begin(), found->second.end(), reaches)) return true;
    }
    return false;
}

std::string MacroTable::expand(std::span<const Token> tokens) const {
    Expansion state;
    expand(tokens, state);
    return std::move(state.text);
}

void MacroTable::expand(std::span<const Token> tokens, Expansion& state) const {
    constexpr size_t deepest = 32;
    for (size_t at = 0; at < tokens.size() && state.budget > 0; ++at) {
        const Token& token = tokens[at];
        if (token.kind == Token::directive) continue;
        const Definition* definition = nullptr;
        // Headers shared with host compilers define __device__ and its like away.
        const auto found = token.text.starts_with("__") && token.text.ends_with("__") ? definitions_.end()
                                                                                      : definitions_.find(token.text);
        if (found != definitions_.end() && state.open.size() < deepest &&
            std::count(state.open.begin(), state.open.end(), token.text) == 0) {
            const auto rank = [](const Definition& each) {
                const auto is_cuda = [](const Token& word) { return is_one_of(word.text, "__device__ __global__"); };
                return std::any_of(each.body.begin(), each.body.end(), is_cuda) ? 2 : each.body.empty() ? 0 : 1;
            };
            for (const Definition& each : found->second)
                if (definition == nullptr || rank(each) >= rank(*definition)) definition = &each;
        }
        std::vector<std::string> arguments;
        if (definition != nullptr && definition->takes_arguments) {
            const size_t close =
                at + 1 < tokens.size() && tokens[at + 1] == "(" ? closer_of(tokens, at + 1) : tokens.size();
            if (close == tokens.size()) {
                definition = nullptr;
            } else {
                arguments = arguments_in(tokens.subspan(at + 2, close - at - 2), definition->parameters.size());
                at = close;
            }
        }
        if (definition == nullptr) {
            state.text.append(token.text).append(" ");
            continue;
        }
        const std::string replacement = substituted(definition->body, definition->parameters, arguments);
        state.budget -= static_cast<int64_t>(replacement.size()) + 1;
        state.open.push_back(token.text);
        expand(tokenize(replacement), state);
        state.open.pop_back();
    }
}

}  // namespace kernelab::jit
