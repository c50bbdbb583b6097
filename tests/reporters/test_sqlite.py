import json
import re
import sqlite3
import unittest
from contextlib import closing
from pathlib import Path

from harness import ROOT
from reporting import ReporterTest
from stored_runs import HOSTILE, ladder_records


class History(ReporterTest):
    def query(self, sql):
        with closing(sqlite3.connect(self.folder / "history.db")) as database:
            return database.execute(sql).fetchall()

    def script(self, sql):
        with closing(sqlite3.connect(self.folder / "history.db")) as database:
            database.executescript(sql)

    def test_runs_add_up_and_a_run_stored_again_is_replaced(self):
        first, second = self.ladder("first"), self.ladder("second")
        self.kernelab("report", first, second, "--report", "sqlite=history.db")
        self.replay(second, "sqlite=history.db", label="abc123")
        self.assertEqual(
            self.query("SELECT name, label, complete FROM runs"), [("first", "", 1), ("second", "abc123", 1)]
        )
        self.assertEqual(self.query("SELECT count(*) FROM points"), [(2 * len(ladder_records()),)])
        self.assertEqual(
            self.query("SELECT count(*) FROM metrics"), [(2 * sum(len(r["metrics"]) for r in ladder_records()),)]
        )
        self.assertEqual(self.query("SELECT verdict FROM claims"), [("holds",), ("does not hold",)] * 2)
        best = self.query("SELECT problem, tune, time_us, vs_baseline FROM points WHERE best AND run = 1")
        self.assertEqual(best, [('{"n":1000}', '{"BLOCK":256}', 10, 0.8), ('{"n":2000}', '{"BLOCK":128}', 10, 0.8)])

    def test_hostile_names_come_back(self):
        self.replay(self.hostile(), "sqlite=history.db")
        rows = self.query("SELECT variant, record FROM points")
        self.assertEqual([variant for variant, _ in rows], HOSTILE * 2)
        self.assertEqual([json.loads(stored)["variant"] for _, stored in rows], HOSTILE * 2)
        self.assertEqual(self.query("SELECT host FROM runs"), [(HOSTILE[5],)])

    def test_a_database_of_the_first_version_takes_new_runs(self):
        self.script((Path(__file__).parent / "data/history_1.sql").read_text())
        self.replay(self.ladder(), "sqlite=history.db")
        times = self.query(
            "SELECT name, time_us FROM points JOIN runs USING (run) WHERE variant = 'plain' AND problem LIKE '%1000%'"
        )
        self.assertEqual(times, [("monday", 40), ("run", 40)])

    def test_other_databases_are_left_alone(self):
        path = self.folder / "history.db"
        for sql, cause in [
            ("CREATE TABLE runs (distance)", "another program's database"),
            ("PRAGMA application_id = 1263288642; PRAGMA user_version = 99", "schema version 99"),
        ]:
            self.script(sql)
            before = path.read_bytes()
            self.assertIn(cause, self.replay(self.ladder(), "sqlite=history.db", status=3).stderr)
            self.assertEqual(path.read_bytes(), before)
        self.assertIn("needs a file", self.replay(self.ladder(), "sqlite=-", status=2).stderr)

    def test_a_failure_halfway_stores_nothing(self):
        self.replay(self.ladder("first"), "sqlite=history.db")
        self.script("CREATE TRIGGER full BEFORE INSERT ON claims BEGIN SELECT RAISE(FAIL, 'no room'); END")
        self.assertIn("no room", self.replay(self.ladder("second"), "sqlite=history.db", status=3).stderr)
        self.assertEqual(self.query("SELECT name FROM runs"), [("first",)])

    def test_the_manuals_queries_find_something(self):
        self.kernelab("report", self.ladder("a"), self.ladder("b"), "--report", "sqlite=history.db")
        queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/reporters.md").read_text(), re.DOTALL)
        self.assertGreaterEqual(len(queries), 3)
        for query in queries:
            self.assertTrue(self.query(query), query)


if __name__ == "__main__":
    unittest.main()
