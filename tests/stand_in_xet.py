"""Xet storage for the stand-in hub: it puts files together again from what the real client uploads.

A *xorb* is a run of compressed chunks. A *shard* says which chunks of which xorbs make each file. Both follow
https://huggingface.co/docs/xet.
"""

import struct

import numpy as np
import pyarrow as pa

_RECORD = 48  # bytes, of every record in a shard
_END = b"\xff" * 32
_HAS_PROOFS, _HAS_SHA256 = 1 << 31, 1 << 30
_PLAIN, _REGROUPED = 0, 2


def chunks_of(xorb):
    at = 0
    while at < len(xorb) and xorb[at] == 0:  # the version of a chunk's header; a footer starts otherwise
        packed, size = (int.from_bytes(xorb[at + place : at + place + 3], "little") for place in (1, 5))
        scheme, chunk = xorb[at + 4], xorb[at + 8 : at + 8 + packed]
        if scheme != _PLAIN:
            chunk = pa.decompress(chunk, size, "lz4", asbytes=True)
        if scheme == _REGROUPED:  # every fourth byte came first
            in_order = np.empty(size, np.uint8)
            in_order[np.argsort(np.arange(size) % 4, kind="stable")] = np.frombuffer(chunk, np.uint8)
            chunk = in_order.tobytes()
        yield chunk
        at += 8 + packed


def files_of(shard, xorbs):
    """`xorbs` holds each one's chunks, by the name in its address."""
    at = _RECORD
    while shard[at : at + 32] != _END:
        flags, terms = struct.unpack_from("<II", shard, at + 32)
        chunks = []
        for term in range(1, terms + 1):
            *words, first, stop = struct.unpack_from("<4Q8xII", shard, at + term * _RECORD)
            chunks += xorbs["".join(f"{word:016x}" for word in words)][first:stop]
        yield b"".join(chunks)
        at += _RECORD * (1 + terms + terms * bool(flags & _HAS_PROOFS) + bool(flags & _HAS_SHA256))
