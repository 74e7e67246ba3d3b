"""Looking into a database that the drills keep breaking."""

import time

import gevent

from storage.database import DatabaseOutage

PATIENCE_SECONDS = 60


def patiently(look, *arguments):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return look(*arguments)
        except DatabaseOutage:
            if time.monotonic() > deadline:
                raise
            gevent.sleep(0.2)


def sql(database, query):
    def rows():
        with database.session() as session:
            return session.connection.execute(query).fetchall()

    return patiently(rows)
