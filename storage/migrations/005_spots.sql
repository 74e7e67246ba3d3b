-- What NZBs say of releases, and Spotnet.

-- An NZB that was imported, spotted or posted. Its articles are in its release.
CREATE TABLE manifests (
    id          bigint PRIMARY KEY,
    release     bigint NOT NULL REFERENCES releases ON DELETE CASCADE,
    source      text NOT NULL,
    time        bigint NOT NULL,
    name        text NOT NULL,
    password    text NOT NULL,
    description text NOT NULL,
    category    integer NOT NULL,
    place       bigint NOT NULL,
    segments    bigint NOT NULL
);
CREATE INDEX manifests_release ON manifests (release);

-- The links that headers of its articles would give a release.
CREATE TABLE manifest_links (
    key      bigint NOT NULL,
    manifest bigint NOT NULL REFERENCES manifests ON DELETE CASCADE,
    days     int4range NOT NULL,
    PRIMARY KEY (key, manifest)
);
CREATE INDEX manifest_links_manifest ON manifest_links (manifest);

-- Releases that may hold a manifest's articles, until they have been compared. `release` may have become an alias.
CREATE TABLE suspects (
    manifest bigint NOT NULL,
    release  bigint NOT NULL,
    PRIMARY KEY (manifest, release)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);

-- One that may still grow has to wait, since half an upload can seem to be listed whole.
CREATE VIEW ready_suspects AS
SELECT manifest, suspects.release AS noted, manifests.release AS own, releases.id AS other
  FROM suspects
  LEFT JOIN manifests ON manifests.id = manifest
  LEFT JOIN releases ON releases.id = coalesce((SELECT id FROM releases WHERE id = suspects.release),
                                               (SELECT release FROM aliases WHERE id = suspects.release))
 WHERE settled IS NOT FALSE OR (releases.segments = segment_total AND segment_total > 1 AND files >= file_total);

CREATE FUNCTION note_suspects() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF (SELECT min(id) FROM manifests) IS NOT NULL THEN
        WITH noted AS (
            INSERT INTO suspects
            SELECT DISTINCT manifest, added.release
              FROM added, LATERAL (SELECT manifest FROM manifest_links
                                    WHERE key = added.key AND days @> added.day OFFSET 0) AS awaited
                ON CONFLICT DO NOTHING
            RETURNING release)
        INSERT INTO reviews SELECT first, id FROM releases WHERE id = ANY(ARRAY(SELECT release FROM noted)) AND settled
            ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER note_suspects AFTER INSERT ON links REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION note_suspects();

-- How far the group of spots has been read: the tail upwards from `next`, history downwards from `back` to `floor`.
CREATE TABLE spot_groups (
    name      text PRIMARY KEY,
    terms     text NOT NULL,  -- The provider and the history that it was surveyed for.
    floor     bigint NOT NULL,
    back      bigint NOT NULL,
    next      bigint NOT NULL,
    high      bigint NOT NULL,
    surveys   integer NOT NULL DEFAULT 1,
    polled_at timestamptz NOT NULL DEFAULT now()
);

-- Every article of that group, by the hash of its message-id, so that none counts twice.
CREATE TABLE spots (
    id         bigint PRIMARY KEY,
    time       bigint NOT NULL,
    signer     bigint NOT NULL,  -- A hash of the poster's key.
    category   integer NOT NULL,
    place      bigint NOT NULL,  -- The count of surveys, and below it the article's number.
    tries      integer NOT NULL DEFAULT 0,
    due_at     timestamptz NOT NULL DEFAULT now(),
    holder     bigint,  -- The process that inspects it.
    outcome    text NOT NULL,
    message_id text NOT NULL,
    title      text NOT NULL
);
CREATE INDEX spots_waiting ON spots (time) WHERE outcome = 'waiting';

CREATE TABLE disposals (
    spot   bigint NOT NULL,
    signer bigint NOT NULL,  -- 0 is the moderators.
    time   bigint NOT NULL,
    PRIMARY KEY (spot, signer, time)
);

CREATE TABLE spot_tallies (
    outcome text PRIMARY KEY,
    spots   bigint NOT NULL
);
