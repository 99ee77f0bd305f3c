"""torch.compile on the device. Compiling takes seconds, so it gets few cases."""

from typing import Any

import numpy as np

from bench.sweep.calls import Correction, Lookup
from bench.sweep.harness import Sweep, needed
from bench.sweep.jobs.lookup import large_scene, ranked_on_device
from bench.sweep.reference import require
from bench.sweep.results import Row
from bench.sweep.scenes import given
from bench.sweep.shapes import AVIRIS_NG, LOOKUP_AXES, WHOLE_SCENE, Form, lines_text
from bench.timing import medians_in_turn, synchronized

LOOKUP = Row("Lookup on the device, its worst cases", "× torch.compile", 0.5)
CORRECTION = Row("Correction on the device, given atmosphere", "× torch.compile")


def inverted(radiance: Any, path: Any, gain: Any, albedo: Any) -> Any:
    """The form with one division."""
    excess = radiance - path
    return excess / (gain + excess * albedo)


def lookup_case(sweep: Sweep, torch: Any, lookup: Lookup) -> None:
    place, form = lookup.place, lookup.form
    axes, scale = LOOKUP_AXES[form.layout], form.scale

    def spread(array: Any, own_axes: str) -> Any:
        """With an axis of length 1 for each one of the result's that it lacks."""
        sizes = dict(zip(own_axes, array.shape, strict=True))
        return torch.as_tensor(array, device=place.device).view([sizes.get(a, 1) for a in axes])

    # PyTorch has little support for uint16, and these values fit int16.
    stored = spread(lookup.source.view(np.int16) if form.is_integer else lookup.source, form.axes)
    terms = [spread(lookup.scene.atmosphere.terms[0, ..., slot].copy(), "vb") for slot in (1, 2, 3)]

    @torch.compile(dynamic=False)
    def peer(stored: Any, path: Any, gain: Any, albedo: Any) -> Any:
        return inverted(stored.float() * scale, path, gain, albedo)

    lookup.check(place.xp.asarray(peer(stored, *terms)))
    timed = synchronized(lambda: peer(stored, *terms), place.wait)
    ours, theirs = medians_in_turn(lookup.checked(), timed, budget=0.05)
    sweep.compare(LOOKUP, ours, theirs)


def lookup(sweep: Sweep) -> None:
    """The worst cases of the job lookup, beside torch.compile."""
    device, torch = sweep.device, needed("torch")
    for shape, form in ranked_on_device(sweep)[: 1 if sweep.quick else 2]:
        with sweep.case(f"{shape}, {form}"):
            lookup_case(sweep, torch, Lookup(large_scene(sweep, shape), form, device))


def correction_case(sweep: Sweep, torch: Any, correction: Correction) -> None:
    """The peer searches the levels by least squares, and inverts at the best."""
    place, atmosphere = correction.place, correction.scene.atmosphere

    def tensor(array: Any) -> Any:
        return torch.as_tensor(np.ascontiguousarray(array, np.float32), device=place.device)

    centres = atmosphere.operands["wavelengths"]
    window = slice(*(int(band) for band in np.searchsorted(centres, (1050, 1250))))
    nm = centres[window]
    ground = [nm * 0 + 1, nm, *(np.exp(-(((nm - dip) / 50) ** 2)) for dip in (1200, 1260))]
    basis = tensor(np.linalg.qr(np.stack(ground, 1))[0].T)
    path, gain, albedo = (tensor(atmosphere.terms[0, ..., slot]) for slot in (1, 2, 3))

    @torch.compile(dynamic=False)
    def peer(spectra: Any) -> tuple[Any, Any]:
        in_window = (spectra[:, None, window], path[:, window], gain[:, window], albedo[:, window])
        logs = torch.log(inverted(*in_window))
        misfit = (logs * logs).sum(2) - sum((logs * vector).sum(2) ** 2 for vector in basis)
        level = misfit.argmin(1)
        return inverted(spectra, path[level], gain[level], albedo[level]), level

    spectra = torch.as_tensor(correction.source, device=place.device).view(-1, len(centres))
    vapor = atmosphere.vapor_levels[peer(spectra)[1].cpu().numpy()]
    require(np.std(vapor - correction.scene.vapor.ravel()) < 0.1, "the peer's vapor is wrong")
    timed = synchronized(lambda: peer(spectra), place.wait)
    ours, theirs = medians_in_turn(correction.checked(), timed, budget=0.05)
    sweep.compare(CORRECTION, ours, theirs)


def correct(sweep: Sweep) -> None:
    """One correction on the device, beside torch.compile in the layout that suits it."""
    device, torch, form = sweep.device, needed("torch"), Form("bip", "float32")
    lines = sweep.lines(AVIRIS_NG, WHOLE_SCENE, 4)
    with sweep.case(f"{AVIRIS_NG}, {lines_text(lines)}, {form}"):
        scene = sweep.scene(given(AVIRIS_NG), lines)
        correction_case(sweep, torch, Correction(scene, form, device))
