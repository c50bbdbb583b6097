// Two kernels whose time follows an amount of work: one waits for memory, and the other computes.

__global__ void copy(float4* to, const float4* from, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) to[i] = from[i];
}

__global__ void iterate(float4* to, const float4* from, int steps) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 v = from[i];
    for (int step = 0; step < steps; ++step) v = {fmaf(v.x, v.y, v.z), v.y, v.z, fmaf(v.w, v.y, v.z)};
    to[i] = v;
}
