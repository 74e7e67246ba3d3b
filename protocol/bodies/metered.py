"""Bounds the work of a library that parses headers from a file object."""

import io


class MeteredFile(io.BytesIO):
    """Raises ValueError once its allowance is spent. Each read costs its bytes, and a fee for the work around it."""

    _FEE_BYTES = 16

    def __init__(self, data: bytes, allowance_bytes: int) -> None:
        super().__init__(data)
        self._allowance_bytes = allowance_bytes

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self._allowance_bytes -= len(data) + self._FEE_BYTES
        if self._allowance_bytes < 0:
            raise ValueError("the headers are too large to read")
        return data
