"""What a release's manifests make of its name, password, description and category."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from actors.probe.naming import Name, best_name, is_name
from protocol.entry import Entry, Findings
from protocol.manifest import Manifest, Origin
from protocol.words import words_of
from storage.manifests import Manifests
from storage.reviews import Record, Reviews
from storage.shelf import StoredShelf

_VOUCHERS = (Origin.SPOT, Origin.IMPORT)  # Best first.


def rename(shelf: StoredShelf, releases: Collection[int], withdrawn: Sequence[Manifest] = ()) -> None:
    store = Manifests(shelf.session)
    manifests = store.of(releases)
    if affected := {*manifests, *(each.release for each in withdrawn)}:
        stale = {(each.release, each.password) for each in withdrawn}
        records = [
            record
            for entry in store.entries(affected)
            if (record := named(entry, manifests.get(entry.id, []), (entry.id, entry.known_password) in stale))
        ]
        Reviews(shelf.session).record(records)
        shelf.request_reviews([record.id for record in records])


def named(entry: Entry, manifests: Sequence[Manifest], loses_password: bool = False) -> Record | None:
    """None if nothing changes. A manifest speaks only while it lists most of the release."""
    speaking = [each for each in manifests if 2 * each.segments > entry.segments]
    held = Name(entry.name, entry.named_by or "") if entry.name and entry.named_by not in _VOUCHERS else None
    vouchers = [each for source in _VOUCHERS for each in speaking if each.source is source]
    # A file that was saved as "download.nzb" takes no name away.
    is_named = held or (entry.readable and entry.tool != Origin.IMPORT)
    proper = [each for each in vouchers if each.source is Origin.SPOT or is_name(each.name)]
    best = next(iter(proper or ([] if is_named else vouchers)), None)
    posted = [Name(each.name, str(each.source)) for each in manifests if each.source is Origin.POSTED]
    name = Name(best.name, str(best.source)) if best else held if entry.readable else best_name(held, posted)

    before = entry.findings or Findings()
    passwords = [each.password for each in (*vouchers, *manifests)] + ["" if loses_password else before.password]
    findings = replace(
        before,
        password=next(filter(None, passwords), ""),
        description=best.description if best else "",
        category=best.category if best else 0,
    )
    text, source = name or (None, None)
    if (text, source, findings) == (entry.name, entry.named_by, before):
        return None
    words = " ".join(words_of(" ".join([text or "", findings.inner_name, *findings.more_names])))
    is_fragment = entry.fragment and text == entry.name and not best
    return Record(entry.id, text, source, is_fragment, None if findings == Findings() else findings, words, whole=False)
