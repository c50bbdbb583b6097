#include "jit/project.hpp"

namespace kernelab::testing {
namespace {

TEST_CASE("the compiler describes each parameter") {
    Project project;
    project.request.kernels = {"lab::k<double, WIDTH>"};
    project.request.macros = {{"WIDTH", "4"}, {"T", "unused"}};
    const Compiled compiled = project.compile(R"(
        #include <cuda_fp16.h>
        enum class Mode : short { fast };
        struct Opaque;
        namespace lab {
        template <class Real, int N>
        __global__ void k(const Real* __restrict__, void*, Opaque*, Mode, float4, half2*, float rows[][N], bool, size_t) {}
        })");
    REQUIRE(outcome(compiled) == "ok direct");
    const std::vector<TypeInfo>& types = compiled.kernels.at(0).parameters;
    REQUIRE(types.size() == 9);
    CHECK(types[0].name == "const double*");
    CHECK((types[0].is_pointer && types[0].is_const && types[0].size == 8 && types[0].base_name == "double"));
    CHECK((types[1].base_name == "void" && types[1].base_size == 0 && !types[1].is_const && !types[1].numeric));
    CHECK((types[2].base_name == "Opaque" && types[2].base_size == 0));
    CHECK((types[3].name == "Mode" && types[3].numeric == VectorType{ScalarType::i16}));
    CHECK((!types[4].is_pointer && types[4].size == 16 && types[4].numeric == VectorType{ScalarType::f32, 4}));
    CHECK(types[5].numeric == VectorType{ScalarType::f16, 2});
    CHECK((types[6].is_pointer && types[6].numeric == VectorType{ScalarType::f32}));
    CHECK(types[7].numeric == VectorType{ScalarType::boolean});
    CHECK(types[8].numeric == VectorType{ScalarType::u64});
}

TEST_CASE("the compiler lays out structs and names symbols") {
    Project project;
    project.request.symbols = {"lab::table"};
    project.request.layouts = {{"Body", "", 0, {"mass", "at.y", "weights[2]", "next"}}, {"", "k", 1, {"tag"}}};
    const Compiled compiled = project.compile(R"(
        struct Body { char tag; double mass; float2 at; short weights[3]; const Body* next; };
        namespace lab { __constant__ int table[4]; }
        extern "C" __global__ void k(int, Body) {})");
    REQUIRE(outcome(compiled) == "ok direct");
    CHECK(compiled.kernels.at(0).mangled == "k");
    CHECK(compiled.symbols == std::vector<std::string>{"_ZN3lab5tableE"});
    const std::vector<FieldLayout>& fields = compiled.layouts.at(0).fields;
    REQUIRE(fields.size() == 4);
    CHECK((fields[0].offset == 8 && fields[1].offset == 20 && fields[2].offset == 28 && fields[3].offset == 32));
    CHECK(fields[2].type.numeric == VectorType{ScalarType::i16});
    CHECK(fields[3].type.name == "const Body*");
    CHECK((compiled.layouts.at(1).name == "Body" && compiled.layouts.at(1).size == 40));
}

TEST_CASE("resources are each kernel's own") {
    Project project;
    project.request.kernels = {"k", "k2"};
    project.request.options = {"-maxrregcount 24"};
    const Compiled compiled = project.compile(R"(
        extern "C" __global__ void k2(float* p) {
            float held[40];
            for (int i = 0; i < 40; ++i) held[i] = ((volatile float*)p)[i];
            for (int i = 0; i < 40; ++i) ((volatile float*)p)[i] = held[39 - i];
        }
        extern "C" __global__ void __launch_bounds__(96) k(int* p) {
            __shared__ int tile[100];
            tile[*p] = 1;
            *p = tile[p[1]];
        })");
    REQUIRE(outcome(compiled) == "ok direct");
    const KernelInfo &tiled = compiled.kernels.at(0), &spilling = compiled.kernels.at(1);
    CHECK((tiled.static_shared == 400 && tiled.max_threads == 96 && tiled.spill_bytes == 0));
    CHECK((spilling.registers == 24 && spilling.static_shared == 0 && spilling.max_threads == 0));
    CHECK((spilling.spill_bytes > 0 && spilling.stack_bytes > 0));
}

TEST_CASE("a request that does not fit the source is invalid, and says how") {
    Project project;
    project.write("a.cu", R"(
        struct Ray { float length; };
        __constant__ int table[4];
        __device__ void helper() {}
        __global__ void plain() {}
        __global__ void twin(int n) {}
        __global__ void twin(float* p) {}
        template <int N> __global__ void tiled() {}
        namespace lab { __global__ void inner() {} }
        #ifdef NEVER
        __global__ void guarded() {}
        #endif)");
    const auto asking_for = [&](const std::string& kernel) {
        project.request.kernels = {kernel};
        return outcome(project.compile());
    };
    CHECK(asking_for("plian") == "invalid a.cu has no kernel 'plian'; did you mean 'plain'?");
    CHECK_SAYS(asking_for("nothing_like_it"), "plain, twin, tiled, lab::inner");
    CHECK_SAYS(asking_for("inner"), "did you mean 'lab::inner'");
    CHECK_SAYS(asking_for("tiled"), "is a template");
    CHECK_SAYS(asking_for("tiled<float>"), "invalid 'tiled<float>' does not name a kernel");
    CHECK_SAYS(asking_for("guarded"), "left out by an #if");
    CHECK_SAYS(asking_for("helper"), "__global__ function");
    CHECK_SAYS(asking_for("twin"), "write twin(int n) or twin(float* p)");
    CHECK(asking_for("twin(float* p)") == "ok direct");

    project.request.symbols = {"tabel"};
    CHECK_SAYS(asking_for("plain"), "did you mean 'table'");
    project.request.symbols = {};
    project.request.layouts = {{"Ray", "", 0, {"lenght"}}};
    CHECK_SAYS(asking_for("plain"), "invalid Ray has no field 'lenght'");
    project.request.layouts = {{"Beam"}};
    CHECK_SAYS(asking_for("plain"), "invalid a.cu has no type 'Beam'");
}

}  // namespace
}  // namespace kernelab::testing
