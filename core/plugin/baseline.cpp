#include "plugin/baseline.hpp"

#include <kernelab/baseline.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "plugin/library.hpp"

namespace kernelab {
namespace {

using Message = std::array<char, KERNELAB_BASELINE_MESSAGE_SIZE>;

[[noreturn]] void fail(Status status, const std::string& name, std::string_view cause) {
    throw PointFailure(status, formatted("baseline {}: {}", name, cause));
}

void check(int32_t result, const std::string& name, Message& message) {
    if (result == KERNELAB_BASELINE_OK) return;
    const Status status = result == KERNELAB_BASELINE_SKIPPED   ? Status::skipped
                          : result == KERNELAB_BASELINE_INVALID ? Status::invalid
                                                                : Status::fault;
    message.back() = '\0';
    fail(status, name, message.front() ? message.data() : "it failed and did not say why");
}

const kernelab_baseline& load_plugin(const std::string& name, const std::string& plugin) {
    void* entry = nullptr;
    try {
        entry = load_symbol(find_plugin("baseline", plugin), "kernelab_baseline_entry");
    } catch (const LoadFailure& failure) {
        fail(Status::skipped, name, failure.what());
    } catch (const Refusal& refusal) {
        fail(Status::invalid, name, refusal.what());
    }
    const kernelab_baseline* table = reinterpret_cast<decltype(&kernelab_baseline_entry)>(entry)();
    if (!table || table->size < sizeof(kernelab_baseline))
        fail(Status::invalid, name, "the plugin's table is too short");
    if (table->abi != KERNELAB_BASELINE_ABI)
        fail(Status::invalid, name,
             formatted("the plugin was built for ABI {}, and this program has {}", table->abi, KERNELAB_BASELINE_ABI));
    if (table->unavailable) fail(Status::skipped, name, table->unavailable);
    return *table;
}

const kernelab_operation& find_operation(const std::string& name) {
    const size_t dot = name.rfind('.');
    if (dot == std::string::npos || dot == 0)
        fail(Status::invalid, name, "the name must be PLUGIN.OPERATION, as in \"cublas.gemm\"");
    const std::string wanted = name.substr(dot + 1);

    std::vector<std::string> known;
    for (const auto* each = load_plugin(name, name.substr(0, dot)).operations; each && *each; ++each) {
        const kernelab_operation& operation = **each;
        if (operation.size < sizeof(kernelab_operation) || !operation.name || !operation.create || !operation.enqueue ||
            !operation.destroy)
            fail(Status::invalid, name, "the table of one of the plugin's operations is incomplete");
        if (operation.name == wanted) return operation;
        known.emplace_back(operation.name);
    }
    fail(Status::invalid, name, formatted("the plugin has no operation '{}'{}", wanted, suggestion(wanted, known)));
}

void check_names(const std::string& name, const kernelab_operation& operation,
                 const std::vector<BaselineParameter>& parameters) {
    std::vector<std::string> known;
    for (const auto* each = operation.parameter_names; each && *each; ++each) known.emplace_back(*each);
    for (const BaselineParameter& parameter : parameters)
        if (std::find(known.begin(), known.end(), parameter.name) == known.end())
            fail(Status::invalid, name,
                 formatted("unknown parameter '{}'{}", parameter.name, suggestion(parameter.name, known)));
}

/// The result points into `from`.
kernelab_parameter to_abi(const BaselineParameter& from) {
    kernelab_parameter to{.size = sizeof(to), .name = from.name.c_str(), .text = "", .element_type = ""};
    if (from.value.is_null()) {
        to.kind = KERNELAB_PARAMETER_BUFFER;
        to.address = from.address;
        to.element_type = to_string(from.type).data();  // A literal, so it ends with a zero.
        to.element_size = size_of(from.type);
        to.rank = from.shape.size();
        to.shape = from.shape.data();
    } else if (from.value.is_text()) {
        to.kind = KERNELAB_PARAMETER_TEXT;
        to.text = from.value.text().c_str();
    } else if (from.value.is_bool() || from.value.is_integer()) {
        to.kind = KERNELAB_PARAMETER_INTEGER;
        to.integer = from.value.is_bool() ? int64_t{from.value.boolean()} : from.value.integer();
        to.real = static_cast<double>(to.integer);
    } else {
        to.kind = KERNELAB_PARAMETER_REAL;
        to.real = from.value.number();
    }
    return to;
}

}  // namespace

struct Baseline::State {
    std::string name;
    const kernelab_operation* operation = nullptr;
    void* instance = nullptr;
};

Baseline::Baseline(const std::string& name, const std::vector<BaselineParameter>& parameters)
    : state_(new State{name, &find_operation(name)}) {
    check_names(name, *state_->operation, parameters);

    std::vector<kernelab_parameter> converted(parameters.size());
    std::vector<const kernelab_parameter*> pointers(parameters.size());
    for (size_t i = 0; i < parameters.size(); ++i) {
        converted[i] = to_abi(parameters[i]);
        pointers[i] = &converted[i];
    }
    Message message{};
    check(state_->operation->create(pointers.data(), pointers.size(), &state_->instance, message.data()), name,
          message);
}

void Baseline::check_spelling(const std::string& name, const std::vector<BaselineParameter>& parameters) {
    check_names(name, find_operation(name), parameters);
}

Baseline::~Baseline() { state_->operation->destroy(state_->instance); }

void Baseline::enqueue(void* stream) {
    Message message{};
    check(state_->operation->enqueue(state_->instance, stream, message.data()), state_->name, message);
}

}  // namespace kernelab
