#include "jit/cache_entry.hpp"

#include "base/text.hpp"
#include "jit/packing.hpp"

namespace kernelab::jit {
namespace {

/// Moves members to or from bytes, so that one list of them serves both ways.
class Archive {
  public:
    explicit Archive(std::string& output) : output_(&output) {}
    explicit Archive(std::string_view input) : input_(input) {}

    template <class... Members>
    void operator()(Members&... members) {
        (move(members), ...);
    }

  private:
    void move(std::string& text) {
        if (output_ != nullptr)
            pack(*output_, text);
        else
            text = unpack(input_);
    }

    template <class Number, class = std::enable_if_t<std::is_scalar_v<Number>>>
    void move(Number& number) {
        std::string text = std::to_string(static_cast<int64_t>(number));
        move(text);
        number = static_cast<Number>(parse_integer(text).value_or(0));
    }

    template <class Item>
    void move(std::vector<Item>& items) {
        size_t count = items.size();
        move(count);
        items.resize(count);
        for (Item& item : items) move(item);
    }

    void move(std::optional<VectorType>& type) {
        VectorType value = type.value_or(VectorType{ScalarType::i8, 0});
        (*this)(value.scalar, value.lanes);
        if (value.lanes > 0) type = value;
    }

    void move(TypeInfo& t) { (*this)(t.name, t.size, t.is_pointer, t.base_name, t.base_size, t.is_const, t.numeric); }
    void move(FieldLayout& f) { (*this)(f.name, f.offset, f.type); }
    void move(StructLayout& s) { (*this)(s.name, s.size, s.fields); }
    void move(KernelInfo& k) {
        (*this)(k.name, k.mangled, k.parameters, k.registers, k.spill_bytes, k.stack_bytes, k.static_shared,
                k.max_threads);
    }
    void move(Compiled& c) {
        (*this)(c.status, c.message, c.log, c.route, c.wants_nvcc, c.cubin, c.ptx, c.kernels, c.symbols, c.layouts);
    }

    std::string* output_ = nullptr;
    std::string_view input_;
};

}  // namespace

std::string to_cache_entry(const Compiled& compiled) {
    std::string bytes;
    Compiled copy = compiled;
    Archive{bytes}(copy);
    return bytes;
}

Compiled from_cache_entry(std::string_view bytes) {
    Compiled compiled;
    Archive{bytes}(compiled);
    return compiled;
}

}  // namespace kernelab::jit
