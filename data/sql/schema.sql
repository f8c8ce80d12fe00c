CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    plan TEXT NOT NULL,       -- a digest of its cells and their planned counts
    provenance TEXT NOT NULL  -- JSON
);

CREATE TABLE cells (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    axes TEXT NOT NULL,       -- JSON
    details TEXT,             -- JSON: certificate sizes, implementations
    planned INTEGER NOT NULL,
    stopped_early INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX cells_by_run ON cells (run);

-- A column for each measure follows these, where NULL is "not measured", and failure_by. A writer adds those that
-- a database lacks, and a reader finds them by name.
CREATE TABLE samples (
    cell INTEGER NOT NULL REFERENCES cells,
    sample INTEGER NOT NULL,  -- its index in the cell, from 0
    started_unix_ns INTEGER,
    tls TEXT,
    kem TEXT,
    sig TEXT,
    resumed INTEGER,
    failure TEXT,
    failure_message TEXT,
    failure_fix TEXT,
    PRIMARY KEY (cell, sample)
) WITHOUT ROWID;

-- One attempt of each cell, packet by packet.
CREATE TABLE events (
    cell INTEGER NOT NULL REFERENCES cells,
    sample INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,   -- from its first event
    place INTEGER NOT NULL,     -- 0 client, 1 access point's air side, 2 its backhaul side, 3 server
    direction INTEGER NOT NULL, -- 0 towards the server, 1 towards the client
    packet BLOB                 -- EAPOL or RADIUS; only at the access point, since the other places see the same
);
CREATE INDEX events_by_cell ON events (cell);

-- Stretches of time with one cell's counted attempts and nothing else. One without a cell is an idle pause.
CREATE TABLE windows (
    run INTEGER NOT NULL REFERENCES runs,
    cell INTEGER REFERENCES cells,
    began_unix_ns INTEGER NOT NULL,
    ended_unix_ns INTEGER NOT NULL,
    busy_ns INTEGER NOT NULL,   -- with an attempt under way
    attempts INTEGER NOT NULL,
    completed INTEGER NOT NULL,
    joules REAL,                -- by the meter in the run's provenance
    celsius REAL,
    throttled INTEGER
);
CREATE INDEX windows_by_cell ON windows (cell, run);

CREATE TABLE findings (
    run INTEGER NOT NULL REFERENCES runs,
    id TEXT NOT NULL,
    severity TEXT NOT NULL,
    subject TEXT NOT NULL,
    message TEXT NOT NULL,
    fix TEXT NOT NULL,
    UNIQUE (run, id, subject, message)
);
