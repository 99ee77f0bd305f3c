"""The header of an ENVI file, whose data NumPy can write."""

from pathlib import Path
from typing import Any

from bench.library import TYPE_CODES


def write_header(data: Path, samples: int, lines: int, nm: Any, layout: str, dtype: str) -> None:
    centres = ",\n".join(f"{centre:.6f}" for centre in nm)
    data.with_suffix(".hdr").write_text(
        f"ENVI\nsamples = {samples}\nlines = {lines}\nbands = {len(nm)}\n"
        f"data type = {TYPE_CODES[dtype]}\ninterleave = {layout}\nbyte order = 0\n"
        f"wavelength units = nm\nwavelength = {{{centres}}}\n"
    )
