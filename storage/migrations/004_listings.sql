-- Finds a release by the exact name that it was posted under.
CREATE INDEX releases_title ON releases (hashtext(lower(title)));
