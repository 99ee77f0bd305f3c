"""Chunks, tiles and strips that are unpacked on several threads, beside what wrote them."""

import itertools
import struct
import zlib

import numpy as np
import pytest
from support.cubes import LARGE, ORDERS, assert_same, bytes_read, write_envi

TYPES = ["u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
FILTERS = {
    "deflate": lambda settings: settings.set_deflate(1),
    "shuffle": lambda settings: settings.set_shuffle(),
    "fletcher": lambda settings: settings.set_fletcher32(),
}
PIPELINES = [order for count in (1, 2, 3) for order in itertools.permutations(FILTERS, count)]


def random_cube(random, dtype):
    """Every byte of a value varies, and float32 still tells the values apart."""
    shape = random.integers(20, 70, 3)
    if dtype[0] == "f":
        return random.normal(size=shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


def random_options(random):
    return {"memory": random.choice(["2M", "16M", "1G"]), "threads": random.integers(3)}


def write_chunks(h5py, path, cube, chunks, pipeline, **options):
    settings = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    for name in pipeline:
        FILTERS[name](settings)
    with h5py.File(path, "w", **options) as file:
        file.create_dataset("cube", data=cube, chunks=chunks, dcpl=settings)
    return path


def write_tiff(gdal, path, cube, options):
    source = path.with_name("source.img")
    write_envi(source, cube, "<" + cube.dtype.str[1:], wavelengths=None)
    gdal.Translate(str(path), str(source), creationOptions=options.split())
    return path


def assert_read_once(files, path, expected, **options):
    """A block that we fail to unpack still comes out right, but the library reads it again."""
    found = np.empty_like(expected, "f4")
    files.info(path, **options)
    counts = [bytes_read()]
    files.info(path, **options)
    counts.append(bytes_read())
    files.convert(path, found, interleave="bip", threads=1, **options)
    opening, reading = np.diff([*counts, bytes_read()])
    assert reading - opening < 1.1 * path.stat().st_size
    assert_same(found, expected)


def flip_a_bit(path, offset):
    stored = bytearray(path.read_bytes())
    stored[offset] ^= 4
    path.write_bytes(stored)


@pytest.mark.parametrize("seed", range(3 * len(PIPELINES)))
def test_any_chunks(files, h5py, tmp_path, seed):
    random = np.random.default_rng(seed)
    dtype, axes = random.choice(TYPES), random.choice(list(ORDERS))
    cube = random_cube(random, dtype)
    stored = cube.transpose(ORDERS[axes]).astype(random.choice(["<", ">"]) + dtype)
    chunks = [random.choice([extent, random.integers(5, extent)]) for extent in stored.shape]
    chunks[random.integers(3)] = random.integers(1, 4)
    libver = (random.choice(["earliest", "v110"]), "v110")
    form = {"libver": libver, "userblock_size": 512 * (seed % 2)}
    pipeline = PIPELINES[seed % len(PIPELINES)]
    path = write_chunks(h5py, tmp_path / "a.h5", stored, tuple(chunks), pipeline, **form)
    assert_same(files.values(path, axes=axes, **random_options(random)), cube.astype("f4"))


@pytest.mark.parametrize("pipeline", PIPELINES, ids="-".join)
def test_chunks_are_not_left_to_hdf5(files, h5py, tmp_path, pipeline):
    path = write_chunks(h5py, tmp_path / "a.h5", LARGE, (149, 127, 39), pipeline)
    assert_read_once(files, path, LARGE, axes="bip")


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8"])
def test_netcdf_sums_before_it_shuffles(files, netcdf, tmp_path, dtype):
    axes, cube = ("line", "sample", "band"), (LARGE % 200).astype(dtype)
    with netcdf.Dataset(tmp_path / "a.nc", "w") as file:
        for axis, size in zip(axes, cube.shape, strict=True):
            file.createDimension(axis, None if axis == "sample" else size)
        filters = {"zlib": True, "complevel": 1, "shuffle": True, "fletcher32": True}
        file.createVariable("cube", dtype, axes, chunksizes=(77, 129, 39), **filters)[:] = cube
    assert_read_once(files, tmp_path / "a.nc", cube)


def test_chunks_that_are_missing_or_skip_a_filter(files, h5py, tmp_path):
    expected = np.full_like(LARGE, 7)
    expected[:20], expected[100:] = LARGE[:20], LARGE[100:]
    with h5py.File(tmp_path / "a.h5", "w") as file:
        options = {"chunks": (10, 130, 40), "compression": 1, "shuffle": True, "fillvalue": 7}
        cube = file.create_dataset("cube", LARGE.shape, LARGE.dtype, **options)
        cube[100:] = LARGE[100:]
        cube.id.write_direct_chunk((0, 0, 0), zlib.compress(LARGE[:10]), filter_mask=1)
        cube.id.write_direct_chunk((10, 0, 0), LARGE[10:20].tobytes(), filter_mask=3)
    for memory in ("2M", "1G"):
        assert_same(files.values(tmp_path / "a.h5", axes="bip", memory=memory), expected)


def test_other_filters_are_left_to_hdf5(files, h5py, tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("cube", data=LARGE, chunks=(40, 50, 16), scaleoffset=0, compression=1)
    assert_same(files.values(tmp_path / "a.h5", axes="bip"), LARGE)


@pytest.mark.parametrize("pipeline", [["deflate"], ["shuffle", "deflate"], ["fletcher"]])
@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_a_damaged_chunk_spoils_only_its_own_lines(files, h5py, tmp_path, pipeline, place):
    path = write_chunks(h5py, tmp_path / "a.h5", LARGE, (10, 130, 40), pipeline)
    with h5py.File(path) as file:
        chunk = file["cube"].id.get_chunk_info_by_coord((30, 0, 0))
    flip_a_bit(path, chunk.byte_offset + int(place * (chunk.size - 1)))
    options = {"axes": "bip", "memory": "4M"}
    files.refuses(path, "cannot read lines 30 to 39", "damaged", **options)
    assert_same(files.values(path, lines="0:29", **options), LARGE[:30])


@pytest.mark.parametrize("seed", range(60))
def test_any_tiles_or_strips(files, gdal, tmp_path, seed):
    random = np.random.default_rng(seed)
    dtype = random.choice(["u1", "i2", "u2", "i4", "u4", "f4", "f4", "f8"])
    cube = random_cube(random, dtype)
    width, height = 16 * random.integers(1, 5, 2)
    tiles = f"TILED=YES BLOCKXSIZE={width} BLOCKYSIZE={height}"
    choices = [
        ["COMPRESS=DEFLATE"] * 3 + ["COMPRESS=LZW", "COMPRESS=ZSTD"],
        [f"PREDICTOR={number}" for number in ((1, 2, 3, 3) if dtype[0] == "f" else (1, 2))],
        [tiles, f"BLOCKYSIZE={random.integers(1, 40)}"],
        ["INTERLEAVE=PIXEL", "INTERLEAVE=BAND"],
        ["ENDIANNESS=LITTLE", "ENDIANNESS=BIG"],
        ["BIGTIFF=NO", "BIGTIFF=YES"],
    ]
    path = write_tiff(gdal, tmp_path / "a.tif", cube, " ".join(map(random.choice, choices)))
    # Some versions of libtiff scramble big-endian floats as they write them with predictor 3.
    expected = gdal.Open(str(path)).ReadAsArray(interleave="pixel")
    with np.errstate(over="ignore", invalid="ignore"):
        assert_same(files.values(path, **random_options(random)), expected.astype("f4"))


@pytest.mark.parametrize("blocks", ["BLOCKYSIZE=80", "TILED=YES BLOCKXSIZE=80 BLOCKYSIZE=80"])
@pytest.mark.parametrize("interleave", ["PIXEL", "BAND"])
def test_blocks_at_the_edge_are_not_left_to_gdal(files, gdal, tmp_path, blocks, interleave):
    options = f"COMPRESS=DEFLATE {blocks} INTERLEAVE={interleave}"
    assert_read_once(files, write_tiff(gdal, tmp_path / "a.tif", LARGE, options), LARGE)


@pytest.mark.parametrize("interleave", ["PIXEL", "BAND"])
def test_one_tall_strip_that_gdal_shows_line_by_line(files, gdal, tmp_path, interleave):
    cube = np.random.default_rng(0).integers(0, 256, (2100, 9, 2), "u1")
    options = f"COMPRESS=DEFLATE BLOCKYSIZE=2100 INTERLEAVE={interleave}"
    assert_same(files.values(write_tiff(gdal, tmp_path / "a.tif", cube, options)), cube)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("is_big", [False, True])
def test_the_older_code_for_deflate_has_a_predictor_too(files, gdal, tmp_path, order, is_big):
    options = f"COMPRESS=DEFLATE PREDICTOR=2 BLOCKYSIZE=50 BIGTIFF={is_big} ENDIANNESS="
    path = write_tiff(gdal, tmp_path / "a.tif", LARGE, options + {"<": "LITTLE", ">": "BIG"}[order])
    entry = struct.Struct(order + ("HHQH" if is_big else "HHIH"))
    newer, older = entry.pack(259, 3, 1, 8), entry.pack(259, 3, 1, 32946)
    assert newer in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(newer, older))
    assert_read_once(files, path, LARGE)


@pytest.mark.parametrize("item", ['"PREDICTOR">2', '"INTERLEAVE">BAND'])
def test_a_stale_sidecar_does_not_change_how_blocks_are_unpacked(files, gdal, tmp_path, item):
    cube = LARGE[:42, :, :3]
    options = "COMPRESS=DEFLATE INTERLEAVE=PIXEL BLOCKYSIZE=40"
    path = write_tiff(gdal, tmp_path / "a.tif", cube, options)
    domain = f'<Metadata domain="IMAGE_STRUCTURE"><MDI key={item}</MDI></Metadata>'
    (tmp_path / "a.tif.aux.xml").write_text(f"<PAMDataset>{domain}</PAMDataset>")
    assert_same(files.values(path), cube)
    assert_same(files.values(path, lines="40:41", bands="0", memory="2M"), cube[40:, :, :1])


def test_a_sparse_tiff(files, gdal, tmp_path):
    cube = LARGE.copy()
    cube[32:96] = 0
    options = "COMPRESS=DEFLATE SPARSE_OK=YES TILED=YES BLOCKXSIZE=64 BLOCKYSIZE=32"
    assert_same(files.values(write_tiff(gdal, tmp_path / "a.tif", cube, options)), cube)


def test_a_damaged_tile_spoils_only_its_own_lines(files, gdal, tmp_path):
    options = "COMPRESS=DEFLATE TILED=YES BLOCKXSIZE=128 BLOCKYSIZE=64 INTERLEAVE=PIXEL"
    path = write_tiff(gdal, tmp_path / "a.tif", LARGE, options)
    dataset = gdal.Open(str(path))
    offset = dataset.GetRasterBand(1).GetMetadataItem("BLOCK_OFFSET_0_1", "TIFF")
    flip_a_bit(path, int(offset) + 5000)
    files.refuses(path, "cannot read lines 64 to 127", memory="4M")
    assert_same(files.values(path, lines="0:63", memory="16M"), LARGE[:64])
