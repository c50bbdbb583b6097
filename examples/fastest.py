"""A reporter for `exec`, which gives it one line of JSON a point.

kernelab run reduction --report exec --report-option exec.command='python3 fastest.py'
"""

import json
import sys

timed = [record for record in map(json.loads, sys.stdin) if "time_us" in record["metrics"]]
for record in sorted(timed, key=lambda record: record["metrics"]["time_us"])[:3]:
    print(f"{record['metrics']['time_us']:10.2f} us  {record['variant']} {record['problem']} {record['tune']}")
