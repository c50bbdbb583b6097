# `name` and `missing` are the arguments of kernelab_baseline.
kernelab_plugin(baseline ${name})
target_compile_definitions(baseline_${name} PRIVATE MISSING="${missing}")
