// Kernels whose counts can be worked out by hand.
#define KERNEL(name) extern "C" __global__ void name(int* out)

extern "C" __global__ void strided(int* out, int stride, int shift) {
    out[threadIdx.x * stride + shift] += 1;  // strided
}

extern "C" __global__ void permuted(int* out) { out[threadIdx.x * 13 % 32 * 2] = 1; }

template <class T>
__device__ void store_to_shared(int* out, int stride, int sharers) {
    extern __shared__ int4 memory[];
    T* tile = reinterpret_cast<T*>(memory);
    tile[threadIdx.x / sharers * stride] = T{};  // banks
    __syncthreads();
}

extern "C" __global__ void banks_1(int* out, int stride, int sharers) { store_to_shared<char>(out, stride, sharers); }
extern "C" __global__ void banks_4(int* out, int stride, int sharers) { store_to_shared<int>(out, stride, sharers); }
extern "C" __global__ void banks_8(int* out, int stride, int sharers) { store_to_shared<int2>(out, stride, sharers); }
extern "C" __global__ void banks_16(int* out, int stride, int sharers) { store_to_shared<int4>(out, stride, sharers); }

extern "C" __global__ void loads_16(int* out, int stride, int sharers) {
    __shared__ int4 tile[256];
    for (int i = threadIdx.x; i < 256; i += 32) tile[i] = {i, i, i, out[i]};
    __syncwarp();
    reinterpret_cast<int4*>(out)[threadIdx.x] = tile[threadIdx.x / sharers * stride];
}

__constant__ int table[32];

extern "C" __global__ void constants(int* out, int distinct) {
    out[threadIdx.x] = table[threadIdx.x % distinct];  // constants
}

extern "C" __global__ void branches(int* out, int run) {
    if (threadIdx.x / run % 2) {  // branches
        for (int k = 0; k < 50; ++k) __nanosleep(1);  // branch_body
    }
    out[threadIdx.x] = __activemask();
}

// Lanes leave the loop at different rounds, skip parts of it, and one returns from within it.
KERNEL(reconverges) {
    int together = 1;
    for (int round = 0; round < threadIdx.x % 4 + 2 + out[32]; ++round) {
        if (round < 2) together &= __popc(__activemask()) >= 31;
        if (threadIdx.x % 3 == round) continue;
        if (threadIdx.x == 7 + out[32]) return;
        __nanosleep(1);
    }
    out[threadIdx.x] = together && __activemask() == ~(1u << 7);
}

// Where a thread writes depends on the ticket that it draws.
KERNEL(compacts) {
    for (int k = 0; k < 20; ++k) {
        if ((threadIdx.x * 7 + blockIdx.x + k) % 5 < blockIdx.x % 4) out[1 + atomicAdd(out, 1)] = 1;
    }
}
