"""The program from file to file with the built-in atmosphere, start-up included.

Files stay in the page cache. A cube of 16-bit integers is corrected to int16.
"""

from pathlib import Path

from bench.sweep.commands import core_count, on_cores
from bench.sweep.harness import Sweep
from bench.sweep.packing import Hdf5, Tiff, seconds_to_inflate
from bench.sweep.results import Row
from bench.sweep.shapes import (
    AVIRIS_3,
    AVIRIS_NG,
    EMIT,
    ENMAP,
    HYMAP,
    MB,
    PRISMA,
    WHOLE_SCENE,
    Form,
    Shape,
)
from bench.sweep.stored import StoredScene, file_case, stored_scene

CORES = core_count()
RAW = Row(f"Raw file to file, {CORES} cores", "× `cp`")
RAW_ON_TWO = Row("Raw file to file, 2 cores", "× `cp`", 2)
COMPRESSED = Row(
    f"Compressed file to file, {CORES} cores", "× `cp` of the raw cube", 3 if CORES >= 16 else None
)
COMPRESSED_ON_TWO = Row("Compressed file to file, 2 cores", "× zlib on one", 0.6)
RAW_MEMORY = Row("The program's peak memory, raw file", "MiB", 1024)
COMPRESSED_MEMORY = Row("The program's peak memory, compressed file", "MiB", 1024)

SMALL = 500 * MB


def correct(
    sweep: Sweep, memory: Row, scene: StoredScene, source: Path, **options: object
) -> float:
    """The program's seconds. Its peak memory is recorded beside the default of --memory."""
    seconds, peak = scene.correct(source, **options)
    with sweep.case(f"{core_count()} cores"):
        sweep.record(memory, peak)
    return seconds


def raw(sweep: Sweep) -> None:
    """The program on ENVI files, on two cores and on all, beside cp."""
    cases = [
        (EMIT, Form("bip", "float32"), WHOLE_SCENE),
        (AVIRIS_NG, Form("bil", "float32"), SMALL),
        (HYMAP, Form("bil", "int16"), SMALL),
        (ENMAP, Form("bsq", "uint16"), SMALL),
        (sweep.shapes[-1], Form("bip", "int16"), SMALL),
        (sweep.shapes[-2], Form("bsq", "float64"), SMALL),
    ]
    for case in sweep.some(cases):
        with sweep.case(file_case(*case)), stored_scene(sweep, *case) as scene:
            with on_cores(2):
                ours = correct(sweep, RAW_MEMORY, scene, scene.raw, device="cpu")
                sweep.compare(RAW_ON_TWO, ours, scene.copy_seconds())
            if CORES > 2:
                ours = correct(sweep, RAW_MEMORY, scene, scene.raw)
                sweep.compare(RAW, ours, scene.copy_seconds())


def compressed(sweep: Sweep) -> None:
    """The program on gzip HDF5 and deflate TIFF: on two cores beside zlib, on all beside cp."""
    cases: list[tuple[Hdf5 | Tiff, Shape, Form, int]] = [
        (Hdf5(2), EMIT, Form("bip", "float32"), WHOLE_SCENE),
        (Hdf5(128, 128, 32, shuffle=True), AVIRIS_3, Form("bsq", "float32"), SMALL),
        (Hdf5(100, 250, 60, shuffle=True), PRISMA, Form("bil", "uint16"), SMALL),
        (Tiff(256, tiled=True), ENMAP, Form("bip", "uint16"), SMALL),
        (Tiff(256, tiled=True, predictor=True), AVIRIS_NG, Form("bsq", "float32"), SMALL),
        (Tiff(1, predictor=True), HYMAP, Form("bip", "int16"), SMALL),
        (Tiff(16), sweep.shapes[-1], Form("bsq", "int16"), SMALL),
    ]
    for packing, shape, form, size in sweep.some(cases):
        name = f"{file_case(shape, form, size)}, {packing}"
        with sweep.case(name), stored_scene(sweep, shape, form, size) as scene:
            source, options = scene.folder / f"packed{packing.suffix}", packing.options(form)
            chunks = packing.write(source, scene.cube, form)
            with on_cores(2):
                ours = correct(sweep, COMPRESSED_MEMORY, scene, source, device="cpu", **options)
                sweep.compare(COMPRESSED_ON_TWO, ours, seconds_to_inflate(chunks))
            if CORES > 2:
                ours = correct(sweep, COMPRESSED_MEMORY, scene, source, **options)
                sweep.compare(COMPRESSED, ours, scene.copy_seconds())
