// One warp loads and stores elements of one width, each lane at the index that a table gives it. Lanes with a
// negative index sit out.
template <class T>
__global__ void through_global(void* out, const void* in, const int* indices) {
    const int index = indices[threadIdx.x];
    if (index >= 0) static_cast<T*>(out)[index] = static_cast<const T*>(in)[index];
}

template <class T>
__global__ void through_shared(void* out, const void* in, const int* indices) {
    __shared__ T tile[1024];
    for (int i = threadIdx.x; i < 1024; i += 32) tile[i] = static_cast<const T*>(in)[i];
    __syncwarp();
    const int index = indices[threadIdx.x];
    if (index >= 0) static_cast<T*>(out)[threadIdx.x] = tile[index];
}

template <class T>
__global__ void into_shared(void* out, const void* in, const int* indices) {
    extern __shared__ int4 memory[];
    const int index = indices[threadIdx.x];
    if (index >= 0) reinterpret_cast<T*>(memory)[index] = static_cast<const T*>(in)[0];
}
