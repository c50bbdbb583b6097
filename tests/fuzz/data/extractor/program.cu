#include <vector>
using namespace std;
#define GETTER(name, ...) __device__ int get_##name() { return sizeof #name + __VA_ARGS__; }
#ifndef BLOCK
#define BLOCK 64
#endif
namespace a::b { enum class E : int { x = 1 << 2, y }; GETTER(x, 1) }
template <class T, int N = (3 > 2)> struct __align__(16) S final : Base<T> {
  public:
    S() : v{1}, w(2) {}
    __device__ T operator()(int) const;
    T v, w[N], (*f)(int);
};
template <class T> __device__ T S<T>::operator()(int) const { return std::min(v, FLT_MAX); }
extern "C" { __constant__ float table[4] = {1.0e-3f, 1'000}; }
#if __has_include(<cstdint>) && n > 1
__global__ void k(S<int> s) {
#else
__global__ void k(S<long> s, uint32_t* p = nullptr) {
#endif
}
int main() try { k<<<1, 1>>>(R"x(")x", '\''); /* } */ } catch (...) {}
