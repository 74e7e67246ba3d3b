-- What is left to read, who is reading it, and on which connections.

CREATE TABLE groups (
    name            text PRIMARY KEY,
    priority        integer,  -- NULL once it is no longer indexed.
    missing         boolean NOT NULL DEFAULT false,
    polled_at       timestamptz,
    low             bigint NOT NULL DEFAULT 0,
    high            bigint NOT NULL DEFAULT 0,

    -- The last survey.
    surveys         bigint NOT NULL DEFAULT 0,
    surveyed_at     timestamptz,
    provider        text NOT NULL DEFAULT '',
    history_seconds bigint,  -- NULL: all of it.
    floor           bigint NOT NULL DEFAULT 0,  -- The lowest number that history reads.
    anchor_number   bigint NOT NULL DEFAULT 0,  -- An article by which a renumbering is noticed.
    anchor_time     bigint NOT NULL DEFAULT 0,
    anchor_id       text NOT NULL DEFAULT ''
);

CREATE TABLE lanes (
    group_name  text NOT NULL REFERENCES groups,
    lane        text NOT NULL CHECK (lane IN ('tail', 'history')),
    frontier    bigint NOT NULL DEFAULT 0,  -- Tail: how far it has read. History: how far back, without a gap.
    holder      bigint,
    token       bigint NOT NULL DEFAULT 0,
    held_until  timestamptz NOT NULL DEFAULT now(),
    claimed_at  timestamptz NOT NULL DEFAULT '-infinity',
    PRIMARY KEY (group_name, lane)
);

-- A group has one tail range, which grows. Blocks of history and sets of holes are deleted once they are read.
CREATE TABLE ranges (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    group_name text NOT NULL REFERENCES groups,
    lane       text NOT NULL,
    next       bigint NOT NULL,
    last       bigint NOT NULL,
    holes      int8multirange,
    attempts   integer NOT NULL DEFAULT 0,
    due_at     timestamptz NOT NULL DEFAULT '-infinity'
);
CREATE INDEX ranges_lane ON ranges (group_name, lane, last);
CREATE VIEW tails AS SELECT * FROM ranges WHERE lane = 'tail' AND holes IS NULL;
CREATE VIEW due_ranges AS SELECT * FROM ranges WHERE next <= last AND due_at <= now();

CREATE TABLE tallies (
    group_name text NOT NULL,
    outcome    text NOT NULL,
    articles   bigint NOT NULL,
    PRIMARY KEY (group_name, outcome)
);

CREATE UNLOGGED TABLE processes (
    id       bigint PRIMARY KEY,
    label    text NOT NULL,
    backend  integer NOT NULL,
    seen_at  timestamptz NOT NULL,
    states   jsonb NOT NULL,
    troubles text[] NOT NULL
);
-- A killed process loses its connection at once. One that is frozen or cut off falls silent.
CREATE VIEW live_processes AS
SELECT * FROM processes
 WHERE seen_at > now() - interval '25 s' AND EXISTS (SELECT FROM pg_stat_get_activity(backend));

CREATE TABLE accounts (
    name          text PRIMARY KEY,
    crowded_limit integer NOT NULL,  -- After "too many connections".
    crowded_until timestamptz NOT NULL
);

CREATE UNLOGGED TABLE shares (
    account   text NOT NULL,
    process   bigint NOT NULL,
    consumer  text NOT NULL,
    priority  integer NOT NULL,
    minimum   integer NOT NULL,
    want      integer NOT NULL,
    granted   integer NOT NULL,
    open      integer NOT NULL,
    turn_at   timestamptz NOT NULL,  -- When it last went from no connection to some, or back.
    stated_at timestamptz NOT NULL,
    PRIMARY KEY (account, process, consumer)
);
CREATE VIEW live_shares AS
SELECT * FROM shares WHERE stated_at > now() - interval '25 s' AND process IN (SELECT id FROM live_processes);

-- Holds a row while the provider connections are paused.
CREATE TABLE pause (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    since    timestamptz NOT NULL DEFAULT now()
);
