"""A posted NZB names the pending releases whose articles it lists, or else becomes a release."""

from collections.abc import Sequence

from actors.manifests import joining
from actors.manifests.reading import draft
from actors.probe.naming import is_name
from actors.window.judge import Rule
from protocol.bodies.posted_nzb import split_password
from protocol.bodies.values import Inspection, PostedNzb
from protocol.entry import Entry
from protocol.manifest import Manifest, Origin
from protocol.names import split_name
from protocol.text import decode_header
from storage.manifests import Manifests
from storage.shelf import StoredShelf


def adopt(
    shelf: StoredShelf, carrier: Entry, probe: int, inspection: Inspection, nzb: PostedNzb, rules: Sequence[Rule]
) -> bool:
    """Returns whether a release got its name."""
    titles = (nzb.title, split_password(split_name(inspection.name).stem)[0], carrier.title if carrier.readable else "")
    title, password = next(filter(is_name, titles), ""), decode_header(nzb.password.encode())
    manifest = Manifest(probe, Origin.POSTED, carrier.last, title, password)
    joining.add(shelf, [shelf.compute(draft, manifest, nzb, rules)])
    store = Manifests(shelf.session)
    for entry in store.entries(store.releases_of([probe]).values()):
        if not nzb.complete and entry.tool == Origin.POSTED:  # What is left of a cut NZB can only name.
            joining.withdraw(shelf, [probe])
        elif title and entry.name == title:
            return True
    return False
