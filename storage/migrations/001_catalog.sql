-- The catalog. Times that come from articles are Unix seconds; times on our own clock are timestamps.
-- The bulk tables have no foreign keys, whose triggers would cost more than the writes: sql/shelf keeps them consistent.

CREATE TABLE releases (
    id            bigint PRIMARY KEY,
    first         bigint NOT NULL,
    last          bigint NOT NULL,
    size          bigint NOT NULL,
    indexed_at    timestamptz NOT NULL DEFAULT now(),
    files         integer NOT NULL,
    file_total    integer NOT NULL,
    segments      bigint NOT NULL,
    segment_total bigint NOT NULL,
    context       smallint NOT NULL,
    readable      boolean NOT NULL,
    complete      boolean NOT NULL,
    repairable    boolean NOT NULL,
    settled       boolean NOT NULL,
    title         text NOT NULL,
    poster        text NOT NULL,
    groups        text[] NOT NULL,
    tool          text NOT NULL,
    password      text NOT NULL,
    rule          text NOT NULL,
    words         tsvector NOT NULL,

    -- What bodies have shown.
    name          text,
    named_by      text,
    merged        boolean NOT NULL DEFAULT false,
    fragment      boolean NOT NULL DEFAULT false,  -- It has a name, but is only a par2 or one volume of what that names.
    findings      jsonb,
    found_words   tsvector NOT NULL DEFAULT '',

    state text NOT NULL GENERATED ALWAYS AS (
        CASE WHEN rule <> '' THEN 'garbage'
             WHEN NOT readable AND (name IS NULL OR fragment) THEN 'pending'
             WHEN NOT settled THEN 'provisional'
             WHEN NOT repairable THEN 'incomplete'
             ELSE 'listed'
        END) STORED
) WITH (fillfactor = 90);
CREATE INDEX releases_listed ON releases (first DESC, id DESC) WHERE state = 'listed';
CREATE INDEX releases_pending ON releases (indexed_at) WHERE state = 'pending';
CREATE INDEX releases_garbage ON releases (rule, indexed_at) WHERE state = 'garbage';
CREATE INDEX releases_unsettled ON releases (last) WHERE NOT settled;
CREATE INDEX releases_words ON releases USING gin ((words || found_words));

-- See storage/pieces.py for the format. Both values are compressed already.
CREATE TABLE pieces (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    release  bigint NOT NULL,
    outline  bytea NOT NULL,
    segments bytea NOT NULL
);
ALTER TABLE pieces ALTER outline SET STORAGE EXTERNAL, ALTER segments SET STORAGE EXTERNAL;
CREATE INDEX pieces_release ON pieces (release);

-- How later articles find a release: by the hash of something that they may share with it, and the day.
CREATE TABLE links (
    key     bigint NOT NULL,
    release bigint NOT NULL,
    day     integer NOT NULL,
    PRIMARY KEY (key, day, release)
);
CREATE INDEX links_release ON links (release);

-- The ids of releases that were joined to others.
CREATE TABLE aliases (
    id      bigint PRIMARY KEY,
    release bigint NOT NULL
);
CREATE INDEX aliases_release ON aliases (release);
