// Stands in for helper_math.h, which NVIDIA's samples share and the toolkit lacks, when that file is not found:
// arithmetic on CUDA's vectors, lane by lane, and the usual shader functions.
#pragma once

typedef unsigned int uint;
typedef unsigned short ushort;

#define __KERNELAB_FUNCTION inline __host__ __device__

// A vector whose lane `__at` holds the expression.
#define __KERNELAB_LANES(V, expression)                                                     \
    V __result;                                                                             \
    for (int __at = 0; __at < int(sizeof(V) / 4); ++__at) (&__result.x)[__at] = expression; \
    return __result;
#define __KERNELAB_AT(v) (&v.x)[__at]

#define __KERNELAB_OPERATOR(V, S, op)                                                                      \
    __KERNELAB_FUNCTION V operator op(                                                                     \
        V __a, V __b){__KERNELAB_LANES(V, __KERNELAB_AT(__a) op __KERNELAB_AT(__b))} __KERNELAB_FUNCTION V \
    operator op(V __a, S __b){__KERNELAB_LANES(V, __KERNELAB_AT(__a) op __b)} __KERNELAB_FUNCTION V        \
    operator op(S __a, V __b){__KERNELAB_LANES(V, __a op __KERNELAB_AT(__b))} __KERNELAB_FUNCTION void     \
    operator op##=(V& __a, V __b) {                                                                        \
        __a = __a op __b;                                                                                  \
    }                                                                                                      \
    __KERNELAB_FUNCTION void operator op##=(V& __a, S __b) { __a = __a op __b; }
#define __KERNELAB_UNARY(V, f) \
    __KERNELAB_FUNCTION V f(V __a) { __KERNELAB_LANES(V, f(__KERNELAB_AT(__a))) }
#define __KERNELAB_BINARY(V, f) \
    __KERNELAB_FUNCTION V f(V __a, V __b) { __KERNELAB_LANES(V, f(__KERNELAB_AT(__a), __KERNELAB_AT(__b))) }

// Lanes that the argument lacks are zero.
#define __KERNELAB_CONVERSION(V, From)                                           \
    __KERNELAB_FUNCTION V make_##V(From __a) {                                   \
        __KERNELAB_LANES(V, __at < int(sizeof __a / 4) ? __KERNELAB_AT(__a) : 0) \
    }

#define __KERNELAB_VECTOR(S, lanes, least, greatest)                                                                  \
    __KERNELAB_OPERATOR(S##lanes, S, +)                                                                               \
    __KERNELAB_OPERATOR(S##lanes, S, -)                                                                               \
    __KERNELAB_OPERATOR(S##lanes, S, *)                                                                               \
    __KERNELAB_OPERATOR(S##lanes, S, /)                                                                               \
    __KERNELAB_BINARY(S##lanes, least)                                                                                \
    __KERNELAB_BINARY(S##lanes, greatest)                                                                             \
    __KERNELAB_CONVERSION(S##lanes, float##lanes)                                                                     \
    __KERNELAB_CONVERSION(S##lanes, int##lanes)                                                                       \
    __KERNELAB_CONVERSION(S##lanes, uint##lanes)                                                                      \
    __KERNELAB_FUNCTION S##lanes make_##S##lanes(S __a){__KERNELAB_LANES(S##lanes, __a)} __KERNELAB_FUNCTION S##lanes \
    operator-(S##lanes __a){__KERNELAB_LANES(S##lanes, -__KERNELAB_AT(__a))} __KERNELAB_FUNCTION S##lanes             \
    clamp(S##lanes __a, S##lanes __low, S##lanes __high) {                                                            \
        return greatest(__low, least(__a, __high));                                                                   \
    }                                                                                                                 \
    __KERNELAB_FUNCTION S##lanes clamp(S##lanes __a, S __low, S __high) {                                             \
        return clamp(__a, make_##S##lanes(__low), make_##S##lanes(__high));                                           \
    }                                                                                                                 \
    __KERNELAB_FUNCTION S dot(S##lanes __a, S##lanes __b) {                                                           \
        S __sum = __a.x * __b.x;                                                                                      \
        for (int __at = 1; __at < lanes; ++__at) __sum += __KERNELAB_AT(__a) * __KERNELAB_AT(__b);                    \
        return __sum;                                                                                                 \
    }

#define __KERNELAB_VECTORS(S, least, greatest)                                                   \
    __KERNELAB_VECTOR(S, 2, least, greatest)                                                     \
    __KERNELAB_VECTOR(S, 3, least, greatest)                                                     \
    __KERNELAB_VECTOR(S, 4, least, greatest)                                                     \
    __KERNELAB_CONVERSION(S##2, S##3)                                                            \
    __KERNELAB_CONVERSION(S##3, S##2)                                                            \
    __KERNELAB_CONVERSION(S##3, S##4)                                                            \
    __KERNELAB_CONVERSION(S##4, S##3)                                                            \
    __KERNELAB_FUNCTION S##3 make_##S##3(S##2 __a, S __z) { return {__a.x, __a.y, __z}; }        \
    __KERNELAB_FUNCTION S##4 make_##S##4(S##3 __a, S __w) { return {__a.x, __a.y, __a.z, __w}; } \
    __KERNELAB_FUNCTION S clamp(S __a, S __low, S __high) { return greatest(__low, least(__a, __high)); }

__KERNELAB_VECTORS(float, fminf, fmaxf)
__KERNELAB_VECTORS(int, min, max)
__KERNELAB_VECTORS(uint, min, max)
__KERNELAB_UNARY(int2, abs)
__KERNELAB_UNARY(int3, abs)
__KERNELAB_UNARY(int4, abs)

#define __KERNELAB_BLENDS(V)                                                                        \
    __KERNELAB_FUNCTION V fracf(V __a) { return __a - floorf(__a); }                                \
    __KERNELAB_FUNCTION V lerp(V __a, V __b, float __share) { return __a + __share * (__b - __a); } \
    __KERNELAB_FUNCTION V smoothstep(V __low, V __high, V __a) {                                    \
        const V __share = clamp((__a - __low) / (__high - __low), 0.0f, 1.0f);                      \
        return __share * __share * (3.0f - 2.0f * __share);                                         \
    }
#define __KERNELAB_GEOMETRY(V)                                               \
    __KERNELAB_UNARY(V, floorf)                                              \
    __KERNELAB_UNARY(V, fabs)                                                \
    __KERNELAB_BINARY(V, fmodf)                                              \
    __KERNELAB_BLENDS(V)                                                     \
    __KERNELAB_FUNCTION float length(V __a) { return sqrtf(dot(__a, __a)); } \
    __KERNELAB_FUNCTION V normalize(V __a) { return __a * rsqrtf(dot(__a, __a)); }

__KERNELAB_BLENDS(float)
__KERNELAB_GEOMETRY(float2)
__KERNELAB_GEOMETRY(float3)
__KERNELAB_GEOMETRY(float4)

__KERNELAB_FUNCTION float3 cross(float3 __a, float3 __b) {
    return {__a.y * __b.z - __a.z * __b.y, __a.z * __b.x - __a.x * __b.z, __a.x * __b.y - __a.y * __b.x};
}

__KERNELAB_FUNCTION float3 reflect(float3 __ray, float3 __normal) {
    return __ray - 2.0f * __normal * dot(__normal, __ray);
}
