"""Writes compressed HDF5 and TIFF files, with their chunks deflated on every core."""

import itertools
import struct
import time
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from bench.sweep.harness import needed
from bench.sweep.shapes import Form, lines_text

Corner = tuple[int, ...]


def deflate(
    cube: Any, chunk: Corner, encode: Callable[[Any], Any], padded: bool = True
) -> dict[Corner, bytes]:
    """Each chunk by its first indices, in the cube's order."""

    def pack(corner: Corner) -> bytes:
        part = cube[tuple(slice(at, at + size) for at, size in zip(corner, chunk, strict=True))]
        if padded and part.shape != chunk:
            part = np.pad(part, [(0, lack) for lack in np.subtract(chunk, part.shape)])
        return zlib.compress(encode(np.ascontiguousarray(part)).tobytes(), 1)

    corners = list(itertools.product(*map(range, (0, 0, 0), cube.shape, chunk)))
    with ThreadPoolExecutor() as pool:
        return dict(zip(corners, pool.map(pack, corners), strict=True))


def seconds_to_inflate(chunks: list[bytes]) -> float:
    """zlib's time for all the chunks on one core, from its time for about a tenth of them."""
    picked = chunks[:: min(11, len(chunks) // 3 + 1)]
    start = time.perf_counter()
    for chunk in picked:
        zlib.decompress(chunk, bufsize=2 * len(chunk))
    return (time.perf_counter() - start) * sum(map(len, chunks)) / sum(map(len, picked))


@dataclass(frozen=True)
class Hdf5:
    """As netCDF-4 stores a variable. A chunk has all the samples or bands, unless it says."""

    lines: int
    samples: int | None = None
    bands: int | None = None
    shuffle: bool = False
    suffix: ClassVar = ".nc"

    def __str__(self) -> str:
        block = f" × {self.samples} samples × {self.bands} bands" if self.samples else ""
        return f"HDF5 chunks of {lines_text(self.lines)}{block}{', shuffled' * self.shuffle}"

    def options(self, form: Form) -> dict[str, str]:
        return {"dataset": "/radiance", "axes": form.layout}

    def encode(self, part: Any) -> Any:
        return part.view(np.uint8).reshape(-1, part.itemsize).T if self.shuffle else part

    def write(self, path: Path, cube: Any, form: Form) -> list[bytes]:
        # Only the program reads the file, so our HDF5 never shares a process with h5py's.
        h5py = needed("h5py")
        wanted = {"l": self.lines, "s": self.samples, "b": self.bands}
        sizes = zip(form.axes, cube.shape, strict=True)
        chunk = tuple(min(wanted[axis] or size, size) for axis, size in sizes)
        chunks = deflate(cube, chunk, self.encode)
        filters = {"chunks": chunk, "compression": "gzip", "shuffle": self.shuffle}
        with h5py.File(path, "w") as file:
            dataset = file.create_dataset("radiance", cube.shape, cube.dtype, **filters)
            for corner, packed in chunks.items():
                dataset.id.write_direct_chunk(corner, packed)
        return list(chunks.values())


@dataclass(frozen=True)
class Tiff:
    """Square tiles or strips of a BIP or BSQ cube. The predictor is the one for its type."""

    lines: int
    tiled: bool = False
    predictor: bool = False
    suffix: ClassVar = ".tif"

    def __str__(self) -> str:
        blocks = "tiles" if self.tiled else "strips"
        return f"TIFF {blocks} of {lines_text(self.lines)}{', predictor' * self.predictor}"

    def options(self, form: Form) -> dict[str, str]:
        return {}

    def write(self, path: Path, cube: Any, form: Form) -> list[bytes]:
        size = dict(zip(form.axes, cube.shape, strict=True))
        by_pixel = form.layout == "bip"
        width, depth = self.lines if self.tiled else size["s"], size["b"] if by_pixel else 1
        chunk = tuple({"l": self.lines, "s": width, "b": depth}[axis] for axis in form.axes)

        def encode(part: Any) -> Any:
            return _predicted(part.reshape(-1, width, depth)) if self.predictor else part

        chunks = list(deflate(cube, chunk, encode, padded=self.tiled).values())
        short, long = partial(np.array, dtype=np.uint16), partial(np.array, dtype=np.uint32)
        tags = {
            256: long([size["s"]]),  # ImageWidth
            257: long([size["l"]]),  # ImageLength
            258: short([8 * form.itemsize] * size["b"]),  # BitsPerSample
            259: short([8]),  # Compression: deflate
            262: short([1]),  # PhotometricInterpretation: grey
            277: short([size["b"]]),  # SamplesPerPixel
            284: short([1 if by_pixel else 2]),  # PlanarConfiguration
            317: short([(2 if form.is_integer else 3) if self.predictor else 1]),  # Predictor
            338: short([0] * (size["b"] - 1)),  # ExtraSamples
            339: short([" uif".index(cube.dtype.kind)] * size["b"]),  # SampleFormat
        }
        counts = np.array([len(chunk) for chunk in chunks], np.uint64)
        offsets = counts.cumsum() - counts + _BIG_TIFF_HEADER.size
        side = long([self.lines])
        if self.tiled:  # TileWidth, TileLength, TileOffsets and TileByteCounts
            tags |= {322: side, 323: side, 324: offsets, 325: counts}
        else:  # StripOffsets, RowsPerStrip and StripByteCounts
            tags |= {273: offsets, 278: side, 279: counts}
        _write_big_tiff(path, chunks, tags)
        return chunks


def _predicted(rows: Any) -> Any:
    """Differences along [row, sample, band]. Of floats, TIFF takes those of their byte planes."""
    if rows.dtype.kind == "f":
        planes = rows.byteswap().view(np.uint8).reshape(len(rows), -1, rows.itemsize)
        rows = planes.transpose(0, 2, 1).reshape(len(rows), -1, rows.shape[2])
    return np.diff(rows, axis=1, prepend=np.zeros_like(rows[:, :1]))


_BIG_TIFF_HEADER = struct.Struct("<2sHHHQ")
_FIELD_TYPES = {"uint16": 3, "uint32": 4, "uint64": 16}


def _write_big_tiff(path: Path, chunks: list[bytes], tags: dict[int, Any]) -> None:
    """The header, the chunks, the values that do not fit their entries, and then the entries."""
    with path.open("wb") as file:
        file.seek(_BIG_TIFF_HEADER.size)
        file.writelines(chunks)
        file.write(bytes(file.tell() % 2))
        entries = []
        for tag, values in sorted(tags.items()):
            field = values.tobytes()
            if len(field) > 8:
                field = struct.pack("<Q", file.tell())
                file.write(values.tobytes())
            kind = _FIELD_TYPES[values.dtype.name]
            entries.append(struct.pack("<HHQ8s", tag, kind, values.size, field))
        directory = file.tell()
        file.writelines([struct.pack("<Q", len(entries)), *entries, bytes(8)])
        file.seek(0)
        file.write(_BIG_TIFF_HEADER.pack(b"II", 43, 8, 0, directory))
