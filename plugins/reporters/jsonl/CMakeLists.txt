kernelab_reporter(jsonl)
