"""The ladder's rules: from a release and the answers so far, what it is, and what to read next."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from actors.probe.naming import Name, best_name, names_in
from actors.probe.targets import Purpose, Target, Targets
from actors.window.identity import SIDECARS
from protocol.bodies.values import Content, Inspection, Par2File, Par2Set
from protocol.entry import ANNOUNCERS, Entry, Findings
from protocol.keys import hash_key
from protocol.names import Kind, fold, split_name
from protocol.probes import Answer, Fingerprint, Outcome, Par2List, Probe, Tier
from protocol.release import File
from protocol.words import words_of
from storage.reviews import Record

PAR2_HEAD_BYTES = 16384
INNER_NAMES = 20  # Are searchable.

_DESCRIBING = (Content.PAR2, Content.NZB, Content.TEXT)


@dataclass(frozen=True, slots=True)
class Review:
    record: Record
    wanted: list[tuple[Tier, Probe]]
    fingerprints: list[Fingerprint]
    lists: list[Par2List]
    spent_lists: list[int]


def review(entry: Entry, files: Sequence[File], targets: Targets, answers: Mapping[int, Answer]) -> Review:
    rungs = targets.in_order(answers)
    probes = {probe.key: probe for probe in (*targets.heads.values(), *(rung.probe for rung in rungs))}
    found = {key: answers[key].inspection for key in probes if key in answers}
    by_file = {id(file): found.get(head.key) for file in files if (head := targets.heads.get(id(file)))}
    contents = [file for file in files if file.head.kind not in SIDECARS and not _describes(by_file.get(id(file)))]

    name = _name(entry, files, found.values())
    sets = {key: inspection.par2 for key, inspection in found.items() if inspection.par2}
    lacking = {key: _lacking(par2, files, contents, by_file) for key, par2 in sets.items()}
    spent = [key for key in sets if contents and all(file.size < PAR2_HEAD_BYTES for file in lacking[key])]
    is_whole = any(sets[key].complete and not lacking[key] for key in spent) and entry.segments == entry.segment_total
    is_fragment = not contents or (len(contents) == 1 and _is_one_volume(by_file.get(id(contents[0])), contents[0]))
    if entry.merged and sets:
        main = max(sets, key=lambda key: _bytes(sets[key].files))
        is_fragment |= 2 * _bytes(lacking[main]) > _bytes(sets[main].files)

    inner = _inner_names(list(found.values()))
    record = Record(
        id=entry.id,
        name=name.text if name else None,
        named_by=name.source if name else None,
        fragment=name is not None and name.source not in ANNOUNCERS and is_fragment and not is_whole,
        findings=_findings(entry, [answers[key] for key in found], inner) or entry.findings,
        words=" ".join(words_of(" ".join([name.text if name else "", *inner]))),
        whole=is_whole and entry.merged,
    )
    unanswered = {rung.probe.key: rung for rung in rungs if rung.probe.key not in answers}.values()
    if entry.readable or name:
        purposes = set(_purposes_once_named(entry, record, files, has_contents=bool(contents)))
        wanted = [(Tier.READABLE, rung.probe) for rung in unanswered if rung.purpose in purposes]
    else:  # Only the cheapest that might give a name.
        wanted = [(_tier(rung), rung.probe) for rung in unanswered if rung.purpose is not Purpose.NFO][:1]
    return Review(
        record,
        wanted,
        [each for key, inspection in found.items() for each in _fingerprints(entry.id, probes[key], inspection)],
        [Par2List(key, entry.id, probes[key].time, _described(it)) for key, it in sets.items() if key not in spent],
        spent,
    )


def is_news(record: Record, entry: Entry) -> bool:
    before = (entry.name, entry.fragment, entry.findings)
    return (record.name, record.fragment, record.findings) != before or (record.whole and not entry.complete)


def _name(entry: Entry, files: Sequence[File], inspections: Iterable[Inspection]) -> Name | None:
    held = Name(entry.name, entry.named_by or "") if entry.name else None
    if entry.readable:
        return held
    posted = {fold(file.head.stem) for file in files}
    return best_name(held, (name for it in inspections for name in names_in(it) if fold(name.text) not in posted))


def _lacking(
    par2: Par2Set, files: Sequence[File], contents: Sequence[File], by_file: Mapping[int, Inspection | None]
) -> list[Par2File]:
    """The described files that the release does not hold. One whose hash is unknown passes for any of them."""
    hashes = {key: (it.head_md5, it.size) for key, it in by_file.items() if it and it.head_md5}
    known, names = set(hashes.values()), {file.head.name for file in files}
    described = {file.name.rpartition("/")[2] for file in par2.files}
    unknown = sum(id(file) not in hashes and file.head.name not in described for file in contents)
    unmatched = [
        it for it in par2.files if (it.head_md5, it.size) not in known and it.name.rpartition("/")[2] not in names
    ]
    return sorted(unmatched, key=lambda file: -file.size)[unknown:]


def _bytes(files: Iterable[Par2File]) -> int:
    return sum(file.size for file in files)


def _tier(rung: Target) -> Tier:
    return Tier.LONE_FILE if rung.purpose is Purpose.LONE_FILE else Tier.UNNAMED


def _purposes_once_named(
    entry: Entry, record: Record, files: Sequence[File], *, has_contents: bool
) -> Iterator[Purpose]:
    """All that tells what is inside, and what a par2 that was posted apart could know the release by."""
    yield from (Purpose.PAR2, Purpose.NFO, Purpose.ARCHIVE, Purpose.TAIL)
    if not has_contents or (record.findings and record.findings.passworded and not entry.known_password):
        yield Purpose.NZB
    if all(file.head.kind is not Kind.PAR2 for file in files):
        yield Purpose.FINGERPRINT
    if len(files) == 1 and files[0].size >= PAR2_HEAD_BYTES and files[0].head.kind is not Kind.PICTURE:
        yield Purpose.LONE_FILE


def _describes(inspection: Inspection | None) -> bool:
    return inspection is not None and inspection.content in _DESCRIBING


def _is_one_volume(inspection: Inspection | None, file: File) -> bool:
    """By its inner name, or because it holds the start of a video much larger than itself."""
    if not inspection or not file.complete:
        return False
    is_cut = any(split_name(it.name).kind is Kind.VIDEO and it.size > 1.5 * file.size for it in inspection.entries)
    return split_name(inspection.name).volume > 1 or (is_cut and inspection.size < 2 * file.size)


def _inner_names(inspections: list[Inspection]) -> list[str]:
    """Largest first. What is inside an archive counts before the archive."""
    entries = {(entry.size, entry.name) for it in inspections for entry in it.entries}
    described = {(file.size, file.name) for it in inspections if it.par2 for file in it.par2.files}
    return [name for _, name in sorted(entries or described, reverse=True)[:INNER_NAMES]]


def _findings(entry: Entry, answers: list[Answer], inner: list[str]) -> Findings | None:
    inspections = [answer.inspection for answer in answers]
    nfo = max(inspections, key=lambda it: (bool(it.text), it.name.lower().endswith(".nfo")), default=Inspection())
    passwords = [it.nzb.password for it in inspections if it.nzb] + [entry.findings.password if entry.findings else ""]
    findings = replace(
        entry.findings or Findings(),
        passworded=any(it.encryption for it in inspections),
        password=next(filter(None, reversed(passwords)), ""),
        inner_name=inner[0] if inner else "",
        more_names=inner[1:],
        nfo=nfo.text,
        imdb=nfo.imdb,
        body_missing=any(answer.outcome is Outcome.MISSING for answer in answers),
        body_damaged=any(answer.outcome is Outcome.UNDECODABLE for answer in answers),
    )
    return None if findings == Findings() else findings


def _fingerprint(digest: bytes, size: int) -> int:
    return hash_key((digest.hex(), str(size)))


def _fingerprints(release: int, probe: Probe, inspection: Inspection) -> Iterator[Fingerprint]:
    if inspection.par2:
        variant = _fingerprint(inspection.head_md5, inspection.size)
        yield Fingerprint(_fingerprint(inspection.par2.set_id, 0), variant, probe.key, probe.time, release)
    elif inspection.head_md5 and inspection.size >= PAR2_HEAD_BYTES:  # Small files are too often alike.
        yield Fingerprint(_fingerprint(inspection.head_md5, inspection.size), 0, probe.key, probe.time, release)


def _described(par2: Par2Set) -> list[int]:
    files = {_fingerprint(file.head_md5, file.size) for file in par2.files if file.size >= PAR2_HEAD_BYTES}
    return [_fingerprint(par2.set_id, 0), *sorted(files)]
