-- Feeds, their entries, and the names that these may give to releases.

CREATE TABLE feeds (
    id         bigint PRIMARY KEY,  -- A hash of the URL.
    url        text NOT NULL,  -- It may hold a key or a password: show the label.
    label      text NOT NULL,
    host       text NOT NULL,
    listed     boolean NOT NULL DEFAULT true,
    public     boolean NOT NULL DEFAULT false,  -- It has answered from a public address.
    holder     bigint,
    due_at     timestamptz NOT NULL DEFAULT '-infinity',
    rest_until timestamptz NOT NULL DEFAULT '-infinity',  -- By Retry-After.
    polled_at  timestamptz NOT NULL DEFAULT '-infinity',
    failures   integer NOT NULL DEFAULT 0,
    cause      text NOT NULL DEFAULT '',
    pages      integer NOT NULL DEFAULT 0,  -- Read since none was last waiting.

    -- The last document.
    etag       text NOT NULL DEFAULT '',
    modified   text NOT NULL DEFAULT '',
    digest     bigint NOT NULL DEFAULT 0,
    newest     bigint NOT NULL DEFAULT 0,
    ties      bigint[] NOT NULL DEFAULT '{}'  -- The digests of the entries that have the newest date.
) WITH (fillfactor = 50);
CREATE INDEX feeds_due ON feeds (due_at) WHERE listed;
CREATE INDEX feeds_held ON feeds (holder) WHERE holder IS NOT NULL;

-- A walk is what one poll's links lead to. Its pages stay until the feed has none waiting, so that it cannot loop.
CREATE TABLE feed_pages (
    feed      bigint NOT NULL,
    walk      bigint NOT NULL,
    key       bigint NOT NULL,
    url       text,  -- NULL once it is read.
    public    boolean NOT NULL,
    first     boolean NOT NULL,  -- Of the feed's first load.
    newest    bigint NOT NULL,  -- The feed's, before the walk.
    digest    bigint NOT NULL,  -- Of the entries on the page before.
    repeats   integer NOT NULL,
    due_at    timestamptz NOT NULL DEFAULT '-infinity',
    polled_at timestamptz NOT NULL DEFAULT '-infinity',
    failures  integer NOT NULL DEFAULT 0,
    cause     text NOT NULL DEFAULT '',
    PRIMARY KEY (feed, walk, key)
);
CREATE INDEX feed_pages_waiting ON feed_pages (feed, due_at) WHERE url IS NOT NULL;

-- A mark is hashtext(lower(…)) of a name that a release may be posted under. Marks collide: they only find candidates.
CREATE TABLE feed_entries (
    feed      bigint NOT NULL,
    key       bigint NOT NULL,
    digest    bigint NOT NULL,
    time      bigint NOT NULL,  -- Its date, or when it was first seen.
    md5_mark  integer NOT NULL,
    sha1_mark integer NOT NULL,
    stem_mark integer,
    title     text NOT NULL,
    file_name text NOT NULL,
    words     tsvector NOT NULL,
    PRIMARY KEY (feed, key)
);
CREATE INDEX feed_entries_digest ON feed_entries (digest);
CREATE INDEX feed_entries_time ON feed_entries (time);
CREATE INDEX feed_entries_md5 ON feed_entries (md5_mark);
CREATE INDEX feed_entries_sha1 ON feed_entries (sha1_mark);
CREATE INDEX feed_entries_stem ON feed_entries (stem_mark) WHERE stem_mark IS NOT NULL;
CREATE INDEX feed_entries_words ON feed_entries USING gin (words);

CREATE TABLE feed_tallies (
    outcome text PRIMARY KEY,
    entries bigint NOT NULL
);

-- Marks under which an entry and a release may have met. Releases are written, and leads followed, under the shelf's
-- lock: so either the release's trigger sees the entry, or the entry's lead finds the release.
CREATE TABLE feed_leads (marks integer[] NOT NULL);

-- Those of a release's words that may be an MD5 or SHA-1, besides its title. See feeds/index_hashes.sql.
CREATE FUNCTION hash_marks(title text, words tsvector) RETURNS integer[] LANGUAGE sql IMMUTABLE COST 1000 AS $$
    SELECT array_agg(hashtext(word)) FROM unnest(tsvector_to_array(words)) AS word
     WHERE octet_length(word) IN (32, 40) AND word ~ '^[0-9a-f]+$' AND word <> lower(title)
$$;

CREATE FUNCTION note_feed_leads(marks integer[]) RETURNS void LANGUAGE sql SET search_path FROM CURRENT AS $$
    INSERT INTO feed_leads
    SELECT array_agg(DISTINCT mark)
      FROM unnest(marks) AS mark
     WHERE coalesce((SELECT true FROM feed_entries WHERE md5_mark = mark LIMIT 1),
                    (SELECT true FROM feed_entries WHERE sha1_mark = mark LIMIT 1),
                    (SELECT true FROM feed_entries WHERE stem_mark = mark LIMIT 1))
    HAVING count(*) > 0
$$;

CREATE FUNCTION lead_from_releases() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF (SELECT max(time) FROM feed_entries) IS NULL THEN
        RETURN NULL;
    END IF;
    IF TG_OP = 'INSERT' THEN
        PERFORM note_feed_leads(ARRAY(SELECT unnest(hashtext(lower(title)) || hash_marks(title, words)) FROM added));
    ELSE
        PERFORM note_feed_leads(hashtext(lower(NEW.title)) || hash_marks(NEW.title, NEW.words));
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER lead_from_added AFTER INSERT ON releases REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION lead_from_releases();
CREATE TRIGGER lead_from_retitled AFTER UPDATE OF title, rule ON releases
    FOR EACH ROW WHEN (OLD.title <> NEW.title OR OLD.rule <> NEW.rule) EXECUTE FUNCTION lead_from_releases();
-- The name that is taken back may have covered a feed's.
CREATE TRIGGER lead_from_unnamed AFTER UPDATE OF named_by ON releases
    FOR EACH ROW WHEN (OLD.named_by IN ('spot', 'import') AND NEW.named_by IS DISTINCT FROM OLD.named_by)
    EXECUTE FUNCTION lead_from_releases();
