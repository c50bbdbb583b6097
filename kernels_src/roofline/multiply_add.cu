// Roofline: a chosen amount of arithmetic for each byte moved.
//
// Each element is loaded, put through FMAS multiply-adds, and stored. With few of them the arithmetic hides behind the
// memory traffic, the time does not change, and the GB/s are the memory's ceiling. With many it is the other way round,
// and the GFLOP/s are the ceiling of the arithmetic units. The bend between the two, in FLOP a byte, says which of them
// any other kernel on this GPU should be measured against.

#include "../common/thread_index.cuh"
#include "../common/vector.cuh"

/// `scale` and `shift` are arguments so that the compiler cannot collapse the chain. n must fill whole vectors.
template <class T, int FMAS>
__global__ void multiply_add(T* output, const T* input, size_t n, T scale, T shift) {
    const size_t i = thread_index();
    if (i >= n / Vector<T>::size) return;

    // Each multiply-add waits for the one before it. The elements of a vector are independent chains, which fill the
    // gaps.
    Vector<T> x = reinterpret_cast<const Vector<T>*>(input)[i];
#pragma unroll 128
    for (int step = 0; step < FMAS; ++step) {
#pragma unroll
        for (T& element : x.element) element = fma(element, scale, shift);
    }
    reinterpret_cast<Vector<T>*>(output)[i] = x;
}
