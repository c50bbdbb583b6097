// Sum, rung 7: many elements a thread, 16 bytes at a time.
//
// The cheapest addition is one into a register. So launch only as many threads as the GPU holds at once, and let each
// stride through the array with a running sum. The tree is then built once for hundreds of elements a thread, and its
// cost no longer matters: the kernel waits for memory alone. Wide loads keep four times the bytes in flight.
//
// Two launches suffice at any size: the whole grid, then one block over the grid's sums.

#include "../common/block_sum.cuh"
#include "../common/thread_index.cuh"
#include "../common/vector.cuh"

template <class T>
__global__ void grid_stride(T* block_sums, const T* values, size_t n) {
    const auto* vectors = reinterpret_cast<const Vector<T>*>(values);
    const size_t vector_count = n / Vector<T>::size;

    T sum = 0;
    for (size_t i = thread_index(); i < vector_count; i += thread_count()) {
        const Vector<T> loaded = vectors[i];
        sum += loaded.sum();
    }

    // The few elements after the last whole vector.
    const size_t leftover = vector_count * Vector<T>::size + thread_index();
    if (leftover < n) sum += values[leftover];

    sum = block_sum(sum);
    if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}
