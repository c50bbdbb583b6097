-- A database as version 1 of the schema left it. Never edit this: users' files look like it.
PRAGMA application_id = 1263288642;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE runs (
    run      INTEGER PRIMARY KEY,
    name     TEXT NOT NULL,  -- of its folder
    started  TEXT NOT NULL,  -- UTC, ISO 8601
    host     TEXT NOT NULL,
    label    TEXT NOT NULL,  -- the reporter's option
    folder   TEXT NOT NULL,
    complete INTEGER NOT NULL,
    manifest TEXT NOT NULL,  -- JSON
    UNIQUE (name, started, host)
);
INSERT INTO runs VALUES(1,'monday','2026-01-02T03:04:05Z','node','','/results/monday',1,'{"format":1,"version":"0.1.0","started":"2026-01-02T03:04:05Z","command":["kernelab","run","demo.toml"],"host":"node","complete":true,"toolkit":{"version":"13.0"},"devices":[{"name":"Test GPU","cc":90,"sm_count":132,"peak_gb_per_s":3000.0,"peak_gflop_per_s":{"f32":60000.0}}],"experiments":[{"name":"demo","description":"","variants":["plain","tiled","library"],"claims":[{"says":"Tiles help.","variant":"tiled","is":"faster","than":"plain"}]}]}');
CREATE TABLE points (
    point       INTEGER PRIMARY KEY,
    run         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    id          TEXT NOT NULL,  -- the same for this point in every run
    experiment  TEXT NOT NULL,
    variant     TEXT NOT NULL,
    problem     TEXT NOT NULL,  -- JSON
    tune        TEXT NOT NULL,  -- JSON
    device      TEXT NOT NULL,
    status      TEXT NOT NULL,
    message     TEXT NOT NULL,
    time_us     REAL,
    best        INTEGER NOT NULL,
    vs_baseline REAL,
    record      TEXT NOT NULL   -- all of it, as JSON
);
INSERT INTO points VALUES(1,1,'4d0bdd0b82269411f556f41f35dbad48','demo','plain','{"n":1000}','{"BLOCK":128}','Test GPU','ok','',40.0,0,0.2000000000000000111,'{"format":1,"id":"4d0bdd0b82269411f556f41f35dbad48","inputs":"00000000000000000000000000000000","experiment":"demo","variant":"plain","problem":{"n":1000},"tune":{"BLOCK":128},"device":"Test GPU","status":"ok","message":"","metrics":{"time_us":40.0,"time_low_us":39.6,"time_high_us":40.4,"gb_per_s":25.0,"gflop_per_s":50.0,"registers":32},"order":[0],"samples_us":[39.0,40.0,41.0]}');
INSERT INTO points VALUES(2,1,'afab15ff12cb02fdfe77d4343b6f466a','demo','tiled','{"n":1000}','{"BLOCK":128}','Test GPU','ok','',20.0,0,0.4000000000000000222,'{"format":1,"id":"afab15ff12cb02fdfe77d4343b6f466a","inputs":"00000000000000000000000000000000","experiment":"demo","variant":"tiled","problem":{"n":1000},"tune":{"BLOCK":128},"device":"Test GPU","status":"ok","message":"","metrics":{"time_us":20.0,"time_low_us":19.8,"time_high_us":20.2,"gb_per_s":50.0,"gflop_per_s":100.0,"registers":32},"order":[1],"samples_us":[19.0,20.0,21.0]}');
INSERT INTO points VALUES(3,1,'ce3798c476d78313455558678201147e','demo','tiled','{"n":1000}','{"BLOCK":256}','Test GPU','ok','',10.0,1,0.8000000000000000444,'{"format":1,"id":"ce3798c476d78313455558678201147e","inputs":"00000000000000000000000000000000","experiment":"demo","variant":"tiled","problem":{"n":1000},"tune":{"BLOCK":256},"device":"Test GPU","status":"ok","message":"","metrics":{"time_us":10.0,"time_low_us":9.9,"time_high_us":10.1,"gb_per_s":100.0,"gflop_per_s":200.0,"registers":32},"order":[2],"samples_us":[9.0,10.0,11.0]}');
INSERT INTO points VALUES(4,1,'1686dc1084dc1310c410d07c12ae6120','demo','library','{"n":1000}','{}','Test GPU','ok','',8.0,0,1.0,'{"format":1,"id":"1686dc1084dc1310c410d07c12ae6120","inputs":"00000000000000000000000000000000","experiment":"demo","variant":"library","problem":{"n":1000},"tune":{},"device":"Test GPU","status":"ok","message":"","metrics":{"time_us":8.0,"time_low_us":7.92,"time_high_us":8.08,"gb_per_s":125.0,"gflop_per_s":250.0,"registers":32},"order":[3],"flags":["baseline"],"samples_us":[7.0,8.0,9.0]}');
CREATE TABLE metrics (
    point INTEGER NOT NULL REFERENCES points ON DELETE CASCADE,
    name  TEXT NOT NULL,
    value NUMERIC,
    unit  TEXT NOT NULL,
    PRIMARY KEY (point, name)
) WITHOUT ROWID;
INSERT INTO metrics VALUES(1,'gb_per_s',25,'GB/s');
INSERT INTO metrics VALUES(1,'gflop_per_s',50,'GFLOP/s');
INSERT INTO metrics VALUES(1,'registers',32,'');
INSERT INTO metrics VALUES(1,'time_high_us',40.399999999999998577,'us');
INSERT INTO metrics VALUES(1,'time_low_us',39.600000000000001421,'us');
INSERT INTO metrics VALUES(1,'time_us',40,'us');
INSERT INTO metrics VALUES(2,'gb_per_s',50,'GB/s');
INSERT INTO metrics VALUES(2,'gflop_per_s',100,'GFLOP/s');
INSERT INTO metrics VALUES(2,'registers',32,'');
INSERT INTO metrics VALUES(2,'time_high_us',20.199999999999999288,'us');
INSERT INTO metrics VALUES(2,'time_low_us',19.80000000000000071,'us');
INSERT INTO metrics VALUES(2,'time_us',20,'us');
INSERT INTO metrics VALUES(3,'gb_per_s',100,'GB/s');
INSERT INTO metrics VALUES(3,'gflop_per_s',200,'GFLOP/s');
INSERT INTO metrics VALUES(3,'registers',32,'');
INSERT INTO metrics VALUES(3,'time_high_us',10.099999999999999644,'us');
INSERT INTO metrics VALUES(3,'time_low_us',9.9000000000000003552,'us');
INSERT INTO metrics VALUES(3,'time_us',10,'us');
INSERT INTO metrics VALUES(4,'gb_per_s',125,'GB/s');
INSERT INTO metrics VALUES(4,'gflop_per_s',250,'GFLOP/s');
INSERT INTO metrics VALUES(4,'registers',32,'');
INSERT INTO metrics VALUES(4,'time_high_us',8.080000000000000071,'us');
INSERT INTO metrics VALUES(4,'time_low_us',7.9199999999999999289,'us');
INSERT INTO metrics VALUES(4,'time_us',8,'us');
CREATE TABLE claims (
    run        INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    experiment TEXT NOT NULL,
    device     TEXT NOT NULL,
    says       TEXT NOT NULL,
    metric     TEXT NOT NULL,
    verdict    TEXT NOT NULL,
    ratio      REAL,
    detail     TEXT NOT NULL
);
INSERT INTO claims VALUES(1,'demo','Test GPU','Tiles help.','time_us','holds',4.0,'tiled 10 us against plain 40 us at n=1000');
CREATE INDEX points_by_run ON points (run);
CREATE INDEX points_by_id ON points (id, device);
COMMIT;
