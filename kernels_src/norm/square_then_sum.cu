// Euclidean norm, rung 1: two library-style operations, one after the other.
//
// One kernel squares the vector and another sums the squares, as `sqrt(sum(x * x))` does in an array language. Each is
// a good kernel, but the squares go out to memory and come back: three words move for each element, where one would do.

#include "sum.cuh"

__global__ void square(float* squares, const float* x, size_t n) {
    const size_t vector_count = n / Vector<float>::size;
    for (size_t i = thread_index(); i < vector_count; i += thread_count()) {
        Vector<float> loaded = reinterpret_cast<const Vector<float>*>(x)[i];
        for (float& value : loaded.element) value *= value;
        reinterpret_cast<Vector<float>*>(squares)[i] = loaded;
    }
    const size_t leftover = vector_count * Vector<float>::size + thread_index();
    if (leftover < n) squares[leftover] = x[leftover] * x[leftover];
}

__global__ void sum_by_block(float* block_sums, const float* values, size_t n) {
    sum_terms(block_sums, values, n, [](float value) { return value; });
}
