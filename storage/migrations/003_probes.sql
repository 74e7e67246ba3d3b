-- The probe queue, what probes found, and the merger's lists.
-- Keys begin with the time of posting, so that the probes of one slice touch few pages.

-- Releases that the ladder has to look at, because they are new, have changed or have settled.
CREATE TABLE reviews (
    posted  bigint NOT NULL,
    release bigint NOT NULL,
    PRIMARY KEY (posted, release)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 50000);

-- Only what may be fetched now is here: a claim never meets a row that is not ready.
CREATE TABLE candidates (
    posted      bigint NOT NULL,  -- The release's.
    release     bigint NOT NULL,
    key         bigint NOT NULL,
    signature   bigint NOT NULL,
    time        bigint NOT NULL,  -- The article's.
    provider    smallint NOT NULL DEFAULT 0,
    tier        smallint NOT NULL,
    is_tail     boolean NOT NULL,
    retried     boolean NOT NULL DEFAULT false,
    message_ids text[] NOT NULL,
    PRIMARY KEY (posted, release, key)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 100000);
CREATE INDEX candidates_queue ON candidates (provider, tier, posted);

-- Apart from the queue and unlogged, so that a claim writes no log. A crash frees them all, which is harmless.
CREATE UNLOGGED TABLE claims (
    posted     bigint NOT NULL,
    release    bigint NOT NULL,
    key        bigint NOT NULL,
    process    bigint,  -- NULL while it waits for a later try.
    expires_at timestamptz,  -- NULL once it is answered, and waits for the ladder.
    bytes      bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (posted, release, key)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);

-- The probe cache. The key is a hash of the message-id.
CREATE TABLE inspections (
    key        bigint NOT NULL,
    time       bigint NOT NULL,
    probed_on  date NOT NULL DEFAULT current_date,
    version    smallint NOT NULL,
    outcome    smallint NOT NULL,
    inspection bytea NOT NULL,
    PRIMARY KEY (time, key)
);
CREATE INDEX inspections_age ON inspections USING brin (probed_on);

CREATE TABLE signatures (
    id     bigint PRIMARY KEY,
    label  text NOT NULL,
    since  timestamptz NOT NULL DEFAULT now(),
    probes bigint NOT NULL,
    bytes  bigint NOT NULL,
    hits   bigint NOT NULL  -- Names and par2 matches.
);

CREATE TABLE spending (
    account text NOT NULL,
    day     date NOT NULL,
    bytes   bigint NOT NULL,
    PRIMARY KEY (account, day)
);

-- The files that releases hold, and the ones that par2 sets describe. `release` may have become an alias.
CREATE TABLE fingerprints (
    fingerprint bigint NOT NULL,
    probe       bigint NOT NULL,
    variant     bigint NOT NULL,
    time        bigint NOT NULL,
    release     bigint NOT NULL,
    day         integer NOT NULL,
    noted_on    date NOT NULL DEFAULT current_date,
    PRIMARY KEY (day, fingerprint, probe)
);
CREATE INDEX fingerprints_age ON fingerprints USING brin (noted_on);

CREATE TABLE par2_sets (
    id        bigint PRIMARY KEY,  -- Its probe's key.
    release   bigint NOT NULL,
    time      bigint NOT NULL,
    noted_at  timestamptz NOT NULL DEFAULT now(),
    due_since timestamptz DEFAULT now(),
    tried_at  timestamptz NOT NULL DEFAULT '-infinity'
);
CREATE INDEX par2_sets_due ON par2_sets (tried_at) WHERE due_since IS NOT NULL;
CREATE INDEX par2_sets_age ON par2_sets (noted_at);

CREATE TABLE par2_files (
    par2_set    bigint NOT NULL REFERENCES par2_sets ON DELETE CASCADE,
    fingerprint bigint NOT NULL,
    day         integer NOT NULL,
    PRIMARY KEY (par2_set, fingerprint)
);
CREATE INDEX par2_files_fingerprint ON par2_files (day, fingerprint);

-- What went where.
CREATE TABLE merges (
    merged_at timestamptz NOT NULL DEFAULT now(),
    release   bigint NOT NULL,
    heir      bigint NOT NULL,
    files     integer NOT NULL,
    title     text NOT NULL,
    evidence  text NOT NULL
);
CREATE INDEX merges_release ON merges (release);

CREATE TABLE disk_samples (
    sampled_at timestamptz PRIMARY KEY,
    free_bytes bigint NOT NULL
);
