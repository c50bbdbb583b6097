// Access to a row-major matrix of `rows` x `columns` that is safe past its last row and column.
//
// A tile may hang over the edge of a matrix. Out there reads give zero, which adds nothing to a product, and writes
// are dropped, so the code between them needs no special cases.
#pragma once

__device__ constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }

template <class T>
__device__ T load_or_zero(const T* matrix, int rows, int columns, int row, int column) {
    return row < rows && column < columns ? matrix[size_t(row) * columns + column] : T{};
}

template <class T>
__device__ void store_if_inside(T* matrix, int rows, int columns, int row, int column, T value) {
    if (row < rows && column < columns) matrix[size_t(row) * columns + column] = value;
}

// The next two move four neighbours in a row, from a column that is a multiple of 4. A 16-byte access must be aligned
// to 16 bytes, which every row is only if `columns` is a multiple of 4 too. Other matrices take four accesses.

__device__ inline float4 load4_or_zero(const float* matrix, int rows, int columns, int row, int column) {
    if (columns % 4 == 0)
        return load_or_zero(reinterpret_cast<const float4*>(matrix), rows, columns / 4, row, column / 4);
    const auto element = [&](int i) { return load_or_zero(matrix, rows, columns, row, column + i); };
    return {element(0), element(1), element(2), element(3)};
}

__device__ inline void store4_if_inside(float* matrix, int rows, int columns, int row, int column,
                                        const float* values) {
    if (columns % 4 == 0) {
        const float4 quad = {values[0], values[1], values[2], values[3]};
        store_if_inside(reinterpret_cast<float4*>(matrix), rows, columns / 4, row, column / 4, quad);
    } else {
#pragma unroll
        for (int i = 0; i < 4; ++i) store_if_inside(matrix, rows, columns, row, column + i, values[i]);
    }
}
