// Transfers: the kernel whose data has to cross the bus.
//
// There is nothing to tune here, and that is the lesson. The GPU's own memory is 20 to 100 times faster than its link
// to the host, so a kernel that does little with each byte is a sliver of the time that its copies take. The variants
// of transfer.toml all run this kernel, and differ in how the data reaches it.

#include "../common/thread_index.cuh"

__global__ void add(int* c, const int* a, const int* b, size_t n) {
    const size_t i = thread_index();
    if (i < n) c[i] = a[i] + b[i];
}
