"""What probing a way of posting has been worth, and what follows from that."""

from collections.abc import Sequence

from protocol.keys import hash_key
from protocol.probes import Signature, Tier
from protocol.release import HOUR, File

JUDGED_PROBES = 200  # From here on its yield counts.
BYTES_PER_HIT = 50_000_000  # About one probe in seventy. A signature that does worse waits for all the others.
VERDICT_PROBES = 1000
VERDICT_SECONDS = 48 * HOUR
SAMPLE_ONE_IN = 100


def signature_of(files: Sequence[File]) -> Signature:
    head = max(files, key=lambda file: file.size).head
    label = f"{head.tool} {head.kind.name.lower()} {min(len(head.stem), 99)}"
    return Signature(hash_key([label]), label)


def has_verdict(signature: Signature) -> bool:
    """One hit among the samples lifts it."""
    return signature.probes >= VERDICT_PROBES and signature.age > VERDICT_SECONDS and not signature.hits


def tier_for(tier: Tier, release: int, signature: Signature | None) -> Tier | None:
    """Where an unnamed release's candidate belongs, given its signature's record. None if it is not to be probed."""
    if signature is None or tier is Tier.READABLE:
        return tier
    if has_verdict(signature):
        return tier if release % SAMPLE_ONE_IN == 0 else None
    is_poor = signature.probes >= JUDGED_PROBES and signature.hits * BYTES_PER_HIT < signature.bytes
    return Tier.UNPROMISING if is_poor else tier
