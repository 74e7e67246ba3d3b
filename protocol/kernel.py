"""The decorator for compiled functions, and the machine operations that numba does not offer.

Kernels check no bounds. Every text that they read therefore ends in PADDING spare bytes.
"""

import platform
import re
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

Text = NDArray[np.uint8]
Integers = NDArray[np.int64]
Records = NDArray[Any]  # A structured array; its dtype names the fields.
Ranges = tuple[tuple[int, int], ...]  # Of bytes: the lowest and the highest of each.
F = TypeVar("F", bound=Callable[..., Any])

PADDING = 64
AHEAD = 16  # Rows. A chunk outgrows the cache, so a pass over its rows fetches their text this early.
# numba notices a change only in a kernel's own file, but builds in the kernels and constants that it takes from here.
_TEXTS = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_SOURCES = xxh32_intdigest(b"".join(text for text in _TEXTS if re.search(rb"protocol.kernel|EXTENSIONS =", text)))
_BYTE, _HALF, _WORD, _WIDE = map(ir.IntType, (8, 32, 64, 128))
_BLOCK = ir.VectorType(_BYTE, 64)
_IS_ARM = platform.machine() in ("aarch64", "arm64")
_ADD_PAIRS, _ADD_UP = "llvm.aarch64.neon.addp.v16i8", "llvm.vector.reduce.add.v8i64"


def kernel(function: F, *, inline: bool = False) -> F:
    """Compile on first use, keep the result on disk, and run without the GIL.

    Kernels cannot allocate: without numba's reference counts, passing an array costs nothing.
    """
    function.__qualname__ += f"_{_SOURCES:x}"  # Names its cache files.
    options: dict[str, Any] = {"nogil": True, "cache": True, "error_model": "numpy", "_nrt": False}
    return cast(F, numba.jit(function, forceinline=inline, **options))


def inlined(function: F) -> F:
    """A kernel that is built into its callers, for steps that run for every article."""
    return kernel(function, inline=True)


def padded(data: bytes) -> Text:
    return np.frombuffer(bytearray(data + bytes(PADDING)), np.uint8)


def ranges_of(characters: str) -> Ranges:
    """As between a pattern's square brackets: "a-z_"."""
    return tuple((ord(each[0]), ord(each[-1])) for each in re.findall(".-.|.", characters, re.S))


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
def byte_at(_typing: Any, text: Any, at: Any) -> Any:
    """`text[at]`, without numba's test for a negative index."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.zext(builder.load(_address(context, builder, text, values[0], values[1], _BYTE)), _WORD)

    return types.int64(text, types.int64), emit


@_operation
def put_word(_typing: Any, text: Any, at: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, text, values[0], values[1], _WORD), align=1)
        return values[1]

    return types.int64(text, types.int64, types.int64), emit


def _block(context: Any, builder: Any, kind: Any, text: Any, at: Any) -> Any:
    return builder.load(_address(context, builder, kind, text, at, _BLOCK), align=1)


def _lanes(builder: Any, vector: Any, which: Sequence[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_HALF, len(which))(list(which)))


def _spread(builder: Any, byte: Any) -> Any:
    return _lanes(builder, builder.insert_element(_BLOCK(ir.Undefined), builder.trunc(byte, _BYTE), _WORD(0)), [0] * 64)


def _as_bits(builder: Any, flags: Any) -> Any:
    if not _IS_ARM:
        return builder.bitcast(flags, _WORD)
    # ARM has no instruction for this, and LLVM's substitute takes twice as long as adding up weights in pairs.
    weights = builder.and_(builder.sext(flags, _BLOCK), _BLOCK([1 << lane % 8 for lane in range(64)]))
    a, b, c, d = (_lanes(builder, weights, range(start, start + 16)) for start in range(0, 64, 16))
    add = cgutils.get_or_insert_function(builder.module, ir.FunctionType(a.type, [a.type] * 2), _ADD_PAIRS)
    sums = builder.call(add, [builder.call(add, [a, b]), builder.call(add, [c, d])])
    return builder.extract_element(builder.bitcast(builder.call(add, [sums, sums]), ir.VectorType(_WORD, 2)), _WORD(0))


@_operation
def bytes_in(_typing: Any, text: Any, at: Any, ranges: Any) -> Any:
    """A bit for each of the 64 bytes from `at`, set where it is in one of the ranges."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        block, tests = _block(context, builder, text, *values[:2]), []
        for bounds in cgutils.unpack_tuple(builder, values[2]):
            low, high = cgutils.unpack_tuple(builder, bounds)
            above_low, width = builder.sub(block, _spread(builder, low)), _spread(builder, builder.sub(high, low))
            tests.append(builder.icmp_unsigned("<=", above_low, width))
        return _as_bits(builder, reduce(builder.or_, tests))

    return types.int64(text, types.int64, ranges), emit


@_operation
def _hash_block(_typing: Any, text: Any, at: Any, length: Any) -> Any:
    """UMAC's NH hash of up to 64 bytes: salt the 32-bit words, multiply them in pairs, and add up."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        inside = builder.icmp_unsigned("<", _BLOCK(list(range(64))), _spread(builder, values[2]))
        block = builder.and_(_block(context, builder, text, *values[:2]), builder.sext(inside, _BLOCK))
        halves, words = ir.VectorType(_HALF, 16), ir.VectorType(_WORD, 8)
        salts = halves([xxh32_intdigest(b"", seed) | 0x80808080 for seed in range(16)])
        salted = builder.add(builder.bitcast(block, halves), salts)
        left, right = (builder.zext(_lanes(builder, salted, range(start, start + 8)), words) for start in (0, 8))
        total = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_WORD, [words]), _ADD_UP)
        return builder.call(total, [builder.mul(left, right)])

    return types.int64(text, types.int64, types.int64), emit


@_operation
def _copy_block(_typing: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    """Copy 64 bytes."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        block = _block(context, builder, source, *values[2:])
        builder.store(block, _address(context, builder, target, values[0], values[1], _BLOCK), align=1)
        return values[1]

    return types.int64(target, types.int64, source, types.int64), emit


@_operation
def copy_bytes(_typing: Any, target: Any, to: Any, source: Any, start: Any, length: Any) -> Any:
    """Copy `length` bytes, and return where they end in the target."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        into = _address(context, builder, target, values[0], values[1], _BYTE)
        out_of = _address(context, builder, source, values[2], values[3], _BYTE)
        cgutils.raw_memmove(builder, into, out_of, values[4], 1)
        return builder.add(values[1], values[4])

    return types.int64(target, types.int64, source, types.int64, types.int64), emit


@_operation
def prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """Start loading an element into the cache. Any index is safe."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address, flag = _address(context, builder, array, values[0], values[1], _BYTE), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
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
def bit_length(_typing: Any, bits: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.sub(_WORD(64), builder.ctlz(values[0], ir.IntType(1)(0)))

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


@inlined
def copy_blocks(target: Text, to: int, source: Text, start: int, length: int) -> None:
    """Quicker than `copy_bytes` for a short text, but spills up to 64 bytes beyond it."""
    for offset in range(0, length, 64):
        _copy_block(target, to + offset, source, start + offset)


@inlined
def find_byte(text: Text, start: int, end: int, ranges: Ranges) -> int:
    """The first one that is in the ranges, or `end`."""
    step = 64
    while start < end and step == 64:
        step = lowest_bit(bytes_in(text, start, ranges))
        start += step
    return min(start, end)


@inlined
def hash_text(text: Text, start: int, end: int, seed: int) -> int:
    """For tables in memory only: the value may change between releases."""
    state = seed + end - start
    while end - start > 64:
        state = mix(_hash_block(text, start, 64), state)
        start += 64
    return mix(_hash_block(text, start, end - start), state)
