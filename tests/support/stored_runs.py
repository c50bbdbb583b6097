"""Writes run folders by hand, so that reporters can be tested on GPU results without a GPU."""

import hashlib
import json

GPU = "Test GPU"
SIMULATOR = "simulator"
DEVICES = {
    GPU: {"cc": 90, "sm_count": 132, "peak_gb_per_s": 3000.0, "peak_gflop_per_s": {"f32": 60000.0}},
    SIMULATOR: {"cc": 90, "simulated": True},
}


def record(variant, time_us=None, *, experiment="demo", problem=None, tune=None, metrics=None, **others):
    """A record as kernelab stores it. `others` adds or replaces members."""
    problem = {"n": 1024} if problem is None else problem
    timing = {}
    if time_us is not None:
        timing = {"time_us": time_us, "time_low_us": time_us * 0.99, "time_high_us": time_us * 1.01}
    return {
        "format": 1,
        "id": hashlib.md5(json.dumps([experiment, variant, problem, tune]).encode()).hexdigest(),
        "inputs": "0" * 32,
        "experiment": experiment,
        "variant": variant,
        "problem": problem,
        "tune": tune or {},
        "device": GPU,
        "status": "ok",
        "message": "",
        "metrics": {**timing, **(metrics or {})},
        **others,
    }


def store_run(folder, records, *, claims=(), description="", **manifest):
    """Stores the records, in this order, with a manifest that fits them. Returns the folder."""

    def distinct(key, among):
        return list(dict.fromkeys(item[key] for item in among))

    experiments = [
        {
            "name": name,
            "description": description,
            "variants": distinct("variant", [item for item in records if item["experiment"] == name]),
            "claims": list(claims),
        }
        for name in distinct("experiment", records)
    ]
    folder.mkdir(parents=True, exist_ok=True)
    manifest = {
        "format": 1,
        "version": "0.1.0",
        "started": "2026-01-02T03:04:05Z",
        "command": ["kernelab", "run", "demo.toml"],
        "host": "node",
        "complete": True,
        "toolkit": {"version": "13.0"},
        "devices": [{"name": name, **DEVICES.get(name, {})} for name in distinct("device", records)],
        "experiments": experiments,
        **manifest,
    }
    (folder / "run.json").write_text(json.dumps(manifest))
    lines = [json.dumps({**item, "order": [place]}) + "\n" for place, item in enumerate(records)]
    (folder / "records.jsonl").write_text("".join(lines))
    return folder
