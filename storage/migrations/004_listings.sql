-- What search reads. The cataloguer derives it from `releases`, whose writers need not know.

-- Finds a release by the exact name that it was posted under.
CREATE INDEX releases_title ON releases (hashtext(lower(title)));
DROP INDEX releases_listed, releases_words;

CREATE TABLE listings (
    release   bigint PRIMARY KEY,
    posted    bigint NOT NULL,
    announced bigint,  -- Its time in RSS feeds, while it is listed.
    size      bigint NOT NULL,
    name_key  bigint NOT NULL,  -- A hash of the name that it is shown under.
    category  smallint NOT NULL,
    season    smallint,
    episode   smallint,
    year      smallint,
    locked    boolean NOT NULL,  -- Encrypted, with no known password.
    awaited   boolean NOT NULL,  -- It will be news when it is offered.
    state     text NOT NULL,
    quality   text NOT NULL,
    terms     tsvector NOT NULL  -- See protocol/terms.py.
) WITH (autovacuum_vacuum_scale_factor = 0.05);
ALTER TABLE listings ALTER terms SET STATISTICS 0;  -- Searches leave the planner no choice.
CREATE INDEX listings_posted ON listings (posted, release);
CREATE INDEX listings_announced ON listings (announced, posted, release) WHERE announced IS NOT NULL;
-- Every search reads the whole pending list, so it is kept short.
CREATE INDEX listings_terms ON listings USING gin (terms) WITH (gin_pending_list_limit = 1024);

-- What was posted after this is news, by whichever lane it is read.
ALTER TABLE groups ADD watched_since timestamptz NOT NULL DEFAULT now();

-- The cataloguer's place. Whoever labels holds this row's lock.
CREATE TABLE labelling (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version     integer NOT NULL DEFAULT 0,  -- Of the rules.
    announced   bigint NOT NULL DEFAULT 0,  -- The latest time that was given out.
    late_since  bigint NOT NULL DEFAULT 0,  -- Old posts that were announced since this time,
    late        integer NOT NULL DEFAULT 0  -- and how many.
);
INSERT INTO labelling DEFAULT VALUES;

-- Releases that were added, changed or deleted since they were labelled.
CREATE TABLE unlabelled (
    release bigint NOT NULL,
    by_tail boolean NOT NULL  -- It was added while no history was being read.
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 50000);

CREATE FUNCTION note_unlabelled() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO unlabelled
    SELECT id, TG_OP = 'INSERT' AND NOT EXISTS (SELECT FROM ranges WHERE lane = 'history') FROM touched;
    RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT ON releases REFERENCING NEW TABLE AS touched EXECUTE FUNCTION note_unlabelled();
CREATE TRIGGER changed AFTER UPDATE ON releases REFERENCING NEW TABLE AS touched EXECUTE FUNCTION note_unlabelled();
CREATE TRIGGER deleted AFTER DELETE ON releases REFERENCING OLD TABLE AS touched EXECUTE FUNCTION note_unlabelled();
