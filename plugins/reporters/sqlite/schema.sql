-- Version 1. A change needs a new user_version and a migration from this one.
PRAGMA application_id = 1263288642;  -- "KLAB"
PRAGMA user_version = 1;

-- Storing a run again replaces it.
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
CREATE INDEX points_by_run ON points (run);
CREATE INDEX points_by_id ON points (id, device);

CREATE TABLE metrics (
    point INTEGER NOT NULL REFERENCES points ON DELETE CASCADE,
    name  TEXT NOT NULL,
    value NUMERIC,
    unit  TEXT NOT NULL,
    PRIMARY KEY (point, name)
) WITHOUT ROWID;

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
