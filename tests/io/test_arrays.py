"""Arrays in HDF5, netCDF and .npy files."""

import zipfile

import numpy as np
import pytest
from support.cubes import LARGE, V, W, assert_same, bytes_read, with_no_data, write_envi


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", "i4"])
def test_netcdfs_default_fill_is_no_data(files, netcdf, tmp_path, form, dtype):
    axes = ("line", "sample", "band")
    with netcdf.Dataset(tmp_path / "a.nc", "w", format=form) as file:
        for axis, size in zip(axes, V.shape, strict=True):
            file.createDimension(axis, size)
        file.createVariable("cube", dtype, axes)[1:] = V[1:]
    assert_same(files.values(tmp_path / "a.nc"), with_no_data(V, 0))


def write_netcdf(netcdf, path, stored, form="NETCDF4", compress=False, fill=None, **attributes):
    axes = ("line", "sample", "band")
    with netcdf.Dataset(path, "w", format=form) as file:
        for axis, size in zip(axes, stored.shape, strict=True):
            file.createDimension(axis, size)
        cube = file.createVariable("cube", stored.dtype, axes, zlib=compress, fill_value=fill)
        cube[:] = stored
        cube.setncatts(attributes)
    return path


@pytest.mark.parametrize(
    ("form", "compress"), [("NETCDF4", False), ("NETCDF4", True), ("NETCDF3_CLASSIC", False)]
)
@pytest.mark.parametrize("size", [1, 2])
def test_unsigned_values_in_a_signed_type(files, netcdf, tmp_path, form, compress, size):
    values = V * 5 % (256**size - 1)
    stored = values.astype(f"u{size}").view(f"i{size}")
    stored[0] = -1
    path = write_netcdf(netcdf, tmp_path / "a.nc", stored, form, compress, -1, _Unsigned="true")
    assert_same(files.values(path), with_no_data(values, 0))


@pytest.mark.parametrize(("fill", "missing"), [(1000, 2011), (None, [1000, 2011])])
def test_every_missing_value_is_no_data(files, netcdf, tmp_path, fill, missing):
    marks = {"missing_value": np.int16(missing)}
    path = write_netcdf(netcdf, tmp_path / "a.nc", V.astype("i2"), fill=fill, **marks)
    assert_same(files.values(path), with_no_data(V, np.isin(V, [1000, 2011])))


@pytest.mark.parametrize("dtype", ["f4", "i2", "u2"])
def test_values_outside_the_valid_range_are_no_data(files, netcdf, tmp_path, dtype):
    def values(**attributes):
        return files.values(write_netcdf(netcdf, tmp_path / "a.nc", V.astype(dtype), **attributes))

    ends = np.array([2000, 9010], dtype)
    outside = np.clip(V, *ends) != V
    assert_same(values(valid_range=ends), with_no_data(V, outside))
    assert_same(values(valid_min=ends[0]), with_no_data(V, ends[0] > V))
    assert_same(values(valid_max=ends[1]), with_no_data(V, ends[1] < V))
    assert_same(values(valid_range=ends, scale_factor=0.5), with_no_data(V / 2, outside))
    if dtype != "f4":
        assert_same(values(valid_range=ends / 2, scale_factor=0.5), with_no_data(V / 2, outside))


def test_a_scale_for_other_bands_is_refused(files, netcdf, tmp_path):
    path, cube = tmp_path / "a.nc", V.astype("f4")
    files.refuses(write_netcdf(netcdf, path, cube, scale_factor=[1, 2]), "scale_factor: got 2")


def test_a_band_coordinate_and_widths_have_their_own_units(files, netcdf, tmp_path):
    path = write_netcdf(netcdf, tmp_path / "a.nc", V.astype("f4"))
    with netcdf.Dataset(path, "a") as file:
        for name, values, units in [("band", np.divide(W, 1000), "um"), ("fwhm", 8.5, "nm")]:
            file.createVariable(name, "f4", ("band",))[:] = values
            file[name].units = units
    report = files.info(path)
    assert (report["wavelengths_nm"], report["fwhm_nm"]) == (W, [8.5] * 12)


def test_a_virtual_dataset_needs_its_sources(files, h5py, tmp_path):
    with h5py.File(tmp_path / "source.h5", "w") as file:
        file["values"] = V.astype("i2")
    layout = h5py.VirtualLayout(V.shape, "i2")
    layout[:] = h5py.VirtualSource("source.h5", "values", V.shape)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_virtual_dataset("cube", layout)
    assert_same(files.values(tmp_path / "a.h5", axes="bip"), V)
    with pytest.raises(RuntimeError, match="write over the input"):
        files.convert(tmp_path / "a.h5", tmp_path / "source.h5", axes="bip", overwrite=True)
    (tmp_path / "source.h5").unlink()
    files.refuses(tmp_path / "a.h5", "source.h5", "missing", axes="bip")


def test_an_external_dataset_needs_all_its_bytes(files, h5py, tmp_path):
    raw = tmp_path / "a.bin"
    raw.write_bytes(b"head" + V.astype("i2").tobytes())
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("cube", V.shape, "i2", external=[(raw, 4, h5py.h5f.UNLIMITED)])
    assert_same(files.values(tmp_path / "a.h5", axes="bip"), V)
    raw.write_bytes(raw.read_bytes()[:-1])
    files.refuses(tmp_path / "a.h5", "a.bin", "844 bytes", axes="bip")


def test_an_unknown_hdf5_layout_takes_options(files, h5py, tmp_path):
    path = tmp_path / "a.h5"
    with h5py.File(path, "w", userblock_size=512) as file:
        file["my group/cube"] = V.transpose(1, 2, 0).astype(">u2")
        file["mask"] = np.full((2, 2, 2), -3, "i1")
    np.savetxt(tmp_path / "bands.txt", W)
    files.refuses(path, "--dataset", "/my group/cube [7,12,5]")
    files.refuses(path, "no dataset 'cube'", dataset="cube")
    files.refuses(path, "--axes", dataset="my group/cube")
    files.refuses(path, "option axes", dataset="my group/cube", axes="line,line,band")
    options = {"axes": "sample,band,line", "scale": 0.5, "wavelengths": tmp_path / "bands.txt"}
    assert_same(files.values(path, dataset="/my group/cube", **options), V / 2)
    assert files.info(f'HDF5:"{path}"://my_group/cube', **options)["wavelengths_nm"] == W
    assert_same(files.values(path, dataset="mask", axes="bip"), np.full((2, 2, 2), -3))


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_cf_conventions(files, netcdf, tmp_path, form):
    path = tmp_path / "a.nc"
    with netcdf.Dataset(path, "w", format=form) as file:
        for name, size in {"y": 5, "x": 7, "wavelength": 12}.items():
            file.createDimension(name, size)
        file.createVariable("wavelength", "f4", ("wavelength",))[:] = W
        cube = file.createVariable("cube", "i2", ("y", "x", "wavelength"), fill_value=1000)
        cube[:] = V
        cube.setncatts({"scale_factor": 0.5, "add_offset": 2.0, "units": "W m-2 sr-1 µm-1"})
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(path, "a.nc")
    for name in (path, f"/vsizip/{tmp_path}/a.zip/a.nc"):
        assert_same(files.values(name), with_no_data(V / 2 + 2, (0, 0, 0)))
    report = files.info(path)
    assert (report["wavelengths_nm"], report["units"]) == (W, "W/m2/um/sr")
    path.write_bytes(path.read_bytes()[:-100])
    files.refuses(path, "cut short")


def test_a_map_in_netcdf_is_north_up(files, gdal, tmp_path):
    extra = "map info = {UTM, 1, 1, 500000, 4000000, 5, 5, 11, North, WGS-84}\n"
    write_envi(tmp_path / "a.img", extra=extra)
    gdal.Translate(str(tmp_path / "b.nc"), str(tmp_path / "a.img"), format="netCDF")
    assert_same(files.values(tmp_path / "b.nc"), V)
    report = files.info(tmp_path / "b.nc")
    assert report["geotransform"] == [500000, 5, 0, 4000000, 0, -5]
    assert report["wavelengths_nm"] == W


@pytest.mark.parametrize("chunks", [(64, 50, 16), (150, 130, 1), (1, 130, 40)])
@pytest.mark.parametrize("memory", ["2M", "1G"])
def test_each_chunk_is_read_once(files, h5py, tmp_path, chunks, memory):
    path = tmp_path / "a.h5"
    with h5py.File(path, "w") as file:
        file.create_dataset(
            "cube", data=LARGE, chunks=chunks, compression="gzip", compression_opts=1
        )
    before = bytes_read()
    files.convert(path, tmp_path / "b.img", axes="bip", interleave="bil", memory=memory)
    # The scratch file adds at most one reading of the plain values.
    assert bytes_read() - before < 1.2 * path.stat().st_size + LARGE.nbytes * (memory == "2M")
    assert_same(files.values(tmp_path / "b.img"), LARGE)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", ">i2", "u4", "i8", "f2", ">f4", "f8"])
def test_npy_types_and_orders(files, tmp_path, dtype):
    cube = (V % 200 - (100 if dtype[-2:-1] in ("i", "f") else 0)).astype(dtype)
    for order in "CF":
        np.save(tmp_path / "a.npy", np.asarray(cube, order=order))
        assert_same(files.values(tmp_path / "a.npy"), cube.astype(float))


def test_npy_shapes_and_faults(files, tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, V[..., 0])
    assert_same(files.values(path), V[..., :1])
    np.save(path, V.transpose(2, 0, 1))
    assert_same(files.values(path, axes="band,line,sample"), V)
    path.write_bytes(path.read_bytes()[:-1])
    files.refuses(path, "cut short")
    for array, phrase in [(V * 1j, "c16"), (V[:0], "got 0"), (np.array(["a"]), "U1")]:
        np.save(path, array)
        files.refuses(path, phrase)
