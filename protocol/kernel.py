"""The decorator for compiled functions, and the machine operations that numba does not offer.

Kernels check no bounds. Every text that they read therefore ends in PADDING spare bytes.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

Text = NDArray[np.uint8]
Integers = NDArray[np.int64]
Records = NDArray[Any]  # A structured array; its dtype names the fields.
F = TypeVar("F", bound=Callable[..., Any])

PADDING = 64
AHEAD = 16  # Rows. A chunk outgrows the cache, so a pass over its rows fetches their text this early.
# numba notices a change only in a kernel's own file, but builds in the kernels and constants that it takes from here.
_TEXTS = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_SOURCES = xxh32_intdigest(b"".join(text for text in _TEXTS if b"@kernel" in text or b"EXTENSIONS" in text))
_BYTE, _WORD, _WIDE = ir.IntType(8), ir.IntType(64), ir.IntType(128)


def kernel(function: F) -> F:
    """Compile on first use, keep the result on disk, and run without the GIL.

    Kernels cannot allocate: without numba's reference counts, passing an array costs nothing.
    """
    function.__qualname__ += f"_{_SOURCES:x}"  # Names its cache files.
    options: dict[str, Any] = {"nogil": True, "cache": True, "error_model": "numpy", "_nrt": False}
    return cast(F, numba.jit(function, **options))


def padded(data: bytes) -> Text:
    return np.frombuffer(bytearray(data + bytes(PADDING)), np.uint8)


def _operation(define: Callable[..., Any]) -> Callable[..., int]:
    return cast(Callable[..., int], intrinsic(define))


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any, of: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), of.as_pointer())


@_operation
def word_at(_typing: Any, text: Any, at: Any) -> Any:
    """The eight bytes from `at`, the first one lowest."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, text, values[0], values[1], _WORD), align=1)

    return types.int64(text, types.int64), emit


@_operation
def bytes_between(_typing: Any, text: Any, at: Any, low: Any, high: Any) -> Any:
    """A bit for each of the 64 bytes from `at`, set where low <= byte <= high."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector = ir.VectorType(_BYTE, 64)

        def spread(value: Any) -> Any:
            first = builder.insert_element(vector(ir.Undefined), builder.trunc(value, _BYTE), _WORD(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)([0] * 64))

        block = builder.load(_address(context, builder, text, values[0], values[1], vector), align=1)
        above_low, width = builder.sub(block, spread(values[2])), spread(builder.sub(values[3], values[2]))
        return builder.bitcast(builder.icmp_unsigned("<=", above_low, width), _WORD)

    return types.int64(text, types.int64, types.int64, types.int64), emit


@_operation
def copy_bytes(_typing: Any, target: Any, to: Any, source: Any, start: Any, length: Any) -> Any:
    """Copy `length` bytes, and return where they end in the target."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        into = _address(context, builder, target, values[0], values[1], _BYTE)
        out_of = _address(context, builder, source, values[2], values[3], _BYTE)
        numba.core.cgutils.raw_memmove(builder, into, out_of, values[4], 1)
        return builder.add(values[1], values[4])

    return types.int64(target, types.int64, source, types.int64, types.int64), emit


@_operation
def prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """Start loading an element into the cache. Any index is safe."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address, flag = _address(context, builder, array, values[0], values[1], _BYTE), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = numba.core.cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, flag(0), flag(3), flag(1)])
        return values[1]

    return types.int64(array, types.int64), emit


@_operation
def lowest_bit(_typing: Any, bits: Any) -> Any:
    """The position of the lowest set bit, or 64."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


@_operation
def mix(_typing: Any, left: Any, right: Any) -> Any:
    """Hash two words into one: the halves of their 128-bit product, folded."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        salts = (0x2D358DCCAA6C78A5, 0x4B33A62ED433D4A3)
        a, b = (builder.zext(builder.xor(v, _WORD(salt)), _WIDE) for v, salt in zip(values, salts, strict=True))
        product = builder.mul(a, b)
        return builder.xor(builder.trunc(product, _WORD), builder.trunc(builder.lshr(product, _WIDE(64)), _WORD))

    return types.int64(types.int64, types.int64), emit


@kernel
def hash_text(text: Text, start: int, end: int, seed: int) -> int:
    """For tables in memory only: the value may change between releases."""
    state = seed + end - start
    while end - start >= 8:
        state = mix(word_at(text, start), state)
        start += 8
    return mix(word_at(text, start) & ((1 << 8 * (end - start)) - 1), state)
