#pragma once

/// As many elements as fill 16 bytes, the most that a thread can move with one instruction: float4, for any type.
/// The alignment is what lets the compiler use that instruction. Every buffer starts on such a boundary.
template <class T>
struct alignas(16) Vector {
    static constexpr int size = 16 / sizeof(T);
    T element[size];

    __device__ T sum() const {
        T result = element[0];
#pragma unroll
        for (int k = 1; k < size; ++k) result += element[k];
        return result;
    }
};
