#include "cuda/tensor_map.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"

namespace kernelab::cuda {
namespace {

void require(bool holds, std::string_view rule) {
    if (!holds) throw PointFailure(Status::invalid, formatted("a tensor map {}", rule));
}

/// The driver numbers each of these choices by its place in such a list.
int place_of(int64_t bytes, std::initializer_list<int64_t> choices, std::string_view rule) {
    const auto* found = std::find(choices.begin(), choices.end(), bytes);
    require(found != choices.end(), rule);
    return static_cast<int>(found - choices.begin());
}

CUtensorMapDataType data_type(ScalarType type) {
    switch (type) {
        case ScalarType::f16: return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
        case ScalarType::bf16: return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
        case ScalarType::f32: return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
        case ScalarType::f64: return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
        case ScalarType::i32: return CU_TENSOR_MAP_DATA_TYPE_INT32;
        case ScalarType::u32: return CU_TENSOR_MAP_DATA_TYPE_UINT32;
        case ScalarType::i64: return CU_TENSOR_MAP_DATA_TYPE_INT64;
        case ScalarType::u64: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
        default: return size_of(type) == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16 : CU_TENSOR_MAP_DATA_TYPE_UINT8;
    }
}

}  // namespace

std::string encode_tensor_map(Context& context, const TensorMap& map) {
    const size_t rank = map.shape.size();
    const auto element = static_cast<int64_t>(size_of(map.type));
    require(rank >= 1 && rank <= 5, "has one to five dimensions");
    require(map.box.size() == rank, formatted("of {} dimensions needs as many in 'box'", rank));
    require(*std::max_element(map.box.begin(), map.box.end()) <= 256, "has a box of at most 256 in each dimension");
    require(map.address % 16 == 0, "starts at a multiple of 16 bytes");
    require(rank == 1 || map.shape.back() * element % 16 == 0,
            formatted("needs rows of a multiple of 16 bytes, not {}", map.shape.back() * element));
    require(map.box.back() * element % 16 == 0, "needs a box whose rows are a multiple of 16 bytes");
    require(map.swizzle == 0 || map.box.back() * element <= map.swizzle,
            "needs a box whose rows are no longer than the swizzle");
    const int swizzle = place_of(map.swizzle, {0, 32, 64, 128}, "has a swizzle of 0, 32, 64 or 128");
    const int promotion = place_of(map.l2_promotion, {0, 64, 128, 256}, "has an l2_promotion of 0, 64, 128 or 256");

    // The driver counts dimensions from the innermost.
    const std::vector<cuuint64_t> extents(map.shape.rbegin(), map.shape.rend());
    const std::vector<cuuint32_t> box(map.box.rbegin(), map.box.rend()), every_element(rank, 1);
    std::vector<cuuint64_t> strides;
    strides.reserve(rank);
    for (const cuuint64_t extent : extents) strides.push_back(extent * (strides.empty() ? element : strides.back()));

    CUtensorMap encoded{};
    context.check(
        context.api.cuTensorMapEncodeTiled(
            &encoded, data_type(map.type), rank, reinterpret_cast<void*>(map.address), extents.data(), strides.data(),
            box.data(), every_element.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, static_cast<CUtensorMapSwizzle>(swizzle),
            static_cast<CUtensorMapL2promotion>(promotion), CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
        "making a tensor map");
    return bytes_of(encoded);
}

}  // namespace kernelab::cuda
