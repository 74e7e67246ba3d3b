"""Lists the files that begin or continue in the first bytes of a RAR4 or RAR5 volume."""

from contextlib import suppress

import rarfile

from protocol.bodies.metered import MeteredFile
from protocol.bodies.values import Encryption, Inspection, listing

_HEADERS_MAX_BYTES = 64 << 10  # About 500 files. A packed Unicode name can take rarfile 50 steps a byte.


class _Rar4Parser(rarfile.RAR3Parser):  # type: ignore[misc]
    """Skips comments: rarfile unpacks them by writing a temporary file and running unrar."""

    def process_entry(self, fd: object, item: object) -> None:
        pass

    def _parse_subblocks(self, h: object, hdata: bytes, pos: int) -> int:
        return pos

    def _decode(self, val: bytes) -> str:
        # rarfile's second guess is UTF-16, which turns any 8-bit name of even length into Chinese.
        return val.decode(errors="replace")


class _Rar5Parser(rarfile.RAR5Parser):  # type: ignore[misc]
    """Skips comments: for an encrypted one, rarfile would derive a key."""

    def process_entry(self, fd: object, item: object) -> None:
        pass


def read_head(data: bytes) -> Inspection:
    # Blocks are collected as they pass, since rarfile's own list leaves out a file continued from another volume.
    blocks: list[rarfile.RarInfo] = []
    parser = (_Rar5Parser if data.startswith(rarfile.RAR5_ID) else _Rar4Parser)(
        MeteredFile(data, _HEADERS_MAX_BYTES),
        password=None,
        crc_check=True,
        charset=None,
        strict=False,
        info_cb=blocks.append,
        sfx_offset=0,
        part_only=True,
    )
    with suppress(rarfile.Error, ValueError, OverflowError):  # The files before a bad block still count.
        parser.parse()
    if parser.has_header_encryption():
        return Inspection(encryption=Encryption.HEADERS)
    members = [block for block in blocks if block.type == rarfile.RAR_BLOCK_FILE]
    if not members:
        return Inspection(damaged=True)
    files = [member for member in members if not member.is_dir()]
    return listing(
        ((file.filename, file.file_size) for file in files), encrypted=any(file.needs_password() for file in files)
    )
