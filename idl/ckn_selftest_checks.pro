; docformat = 'rst'

; Each check of CKN_SELFTEST returns lines for the report, or raises an error.

;+
; Requires that no value is further than `tolerance` from the one expected, and says how far it is.
;-
function ckn_selftest_compare, what, found, expected, tolerance
  compile_opt idl2, hidden

  if n_elements(found) ne n_elements(expected) then message, /noname, what + ': got ' + $
    strtrim(n_elements(found), 2) + ' values, expected ' + strtrim(n_elements(expected), 2)
  if ~array_equal(finite(found), 1) then message, /noname, what + ': got NaN or infinity'
  worst = max(abs(double(found[*]) - expected[*]))
  said = what + ': off by at most ' + strtrim(string(worst, format='(g10.2)'), 2)
  if worst gt tolerance then message, /noname, said
  return, 'ok, ' + said
end

;+
; The CPU, and the GPU if there is one.
;-
function ckn_selftest_back_ends
  compile_opt idl2, hidden
  on_error, 2

  return, (ckn_devices(via_program=0))['gpu_count'] gt 0 ? ['cpu', 'cuda'] : ['cpu']
end

;+
; The ground of a small scene, as flat spectra, with its bands and the geometry that it is seen in.
;-
function ckn_selftest_ground
  compile_opt idl2, hidden

  return, {ground: rebin(reform(0.2 + findgen(8, 6) / 200, 8, 6, 1), 8, 6, 12, /sample), $
    nm: 1000 + 25 * dindgen(12), fwhm: replicate(25, 12), $
    geometry: {sun_zenith: 30d, date: '2020-06-01', ground_km: 0d, sensor_km: 3d}}
end

;+
; The same with the built-in atmosphere, and the radiance under 1.5 g/cm2 of vapor.
;-
function ckn_selftest_scene
  compile_opt idl2, hidden
  on_error, 2

  scene = ckn_selftest_ground()
  B = ckn_make_atmosphere(scene.nm, fwhm=scene.fwhm, levels=20, vapor_levels=levels, /quiet, $
    _extra=scene.geometry)
  radiance = ckn_simulate(scene.ground, B, levels, vapor=1.5, layout='bsq', device='cpu')
  return, create_struct(scene, 'B', B, 'levels', levels, 'radiance', radiance)
end

;+
; Writes a cube of the scene as an ENVI file, without the library, and returns its name.
;-
function ckn_selftest_write, cube, scene, stem
  compile_opt idl2, hidden

  openw, unit, stem + '.img', /get_lun
  writeu, unit, cube
  free_lun, unit
  openw, unit, stem + '.hdr', /get_lun
  printf, unit, ['ENVI', 'samples = 8', 'lines = 6', 'bands = 12', 'header offset = 0', $
    'file type = ENVI Standard', 'data type = 4', 'interleave = bsq', 'byte order = 0', $
    'map info = {UTM, 1, 1, 500000, 4000000, 30, 30, 11, North, WGS-84}', $
    'wavelength units = Nanometers', 'wavelength = {' + strjoin(strtrim(scene.nm, 2), ', ') + '}', $
    'fwhm = {' + strjoin(strtrim(scene.fwhm, 2), ', ') + '}'], format='(a)'
  free_lun, unit
  return, stem + '.img'
end

;+
; Jobs that use HDF5 and GDAL. Through the program, they need nothing of the library inside IDL.
;-
function ckn_selftest_file_jobs, via_program
  compile_opt idl2, hidden
  on_error, 2

  scratch = obj_new('ckn_scratch')
  scene = ckn_selftest_ground()
  ground = ckn_selftest_write(scene.ground, scene, scratch->path('the ground'))
  table = scratch->path('table.h5')
  route = {via_program: via_program, quiet: 1}
  void = ckn_make_table(ground, table, aerosol=0.06, _extra=create_struct(scene.geometry, route))
  radiance = ckn_simulate(ground, table=table, vapor=1.5, output=scratch->path('radiance.tif'), $
    _extra=route)
  result = ckn_correct(radiance, table=table, output=scratch->path('result.img'), _extra=route)
  found = ckn_read_cube(result, interleave='bsq', _extra=route)
  return, ckn_selftest_compare('through ENVI, HDF5 and GeoTIFF files', found, scene.ground, 0.002)
end

function ckn_selftest_system, name
  compile_opt idl2, hidden
  on_error, 2

  defsysv, '!gdl', exists=is_gdl
  lines = (is_gdl ? 'GDL, as IDL ' : 'IDL ') + !version.release + ', ' + !version.os + ' ' + $
    !version.arch
  foreach line, ckn_read_text('/etc/os-release') do $
    if strpos(line, 'PRETTY_NAME=') eq 0 then lines = [lines, strmid(line, 12)]
  foreach variable, ['CUBEKILN_' + ['LIBRARY_DIR', 'PROGRAM', 'VIA_PROGRAM'], 'IDL_DIR', $
      'ENVI_DIR', 'ENVI_CUSTOM_CODE', 'LD_LIBRARY_PATH', 'LD_PRELOAD', 'GDAL_DATA', 'PROJ_DATA', $
      'PROJ_LIB', 'CUDA_VISIBLE_DEVICES'] do $
    if getenv(variable) ne '' then lines = [lines, variable + '=' + getenv(variable)]
  return, lines
end

function ckn_selftest_library, name
  compile_opt idl2, hidden
  on_error, 2

  return, 'ok, version ' + (ckn_devices(via_program=0))['version'] + ' at ' + ckn_library()
end

function ckn_selftest_devices, name
  compile_opt idl2, hidden
  on_error, 2

  found = ckn_devices(via_program=0)
  cpu = 'CPU: ' + strtrim(long(found['cpu_threads']), 2) + ' x ' + found['cpu_instruction_set']
  if found['gpu_count'] eq 0 then return, [cpu, 'no GPU: ' + found['why_no_gpu']]
  return, [cpu, 'GPU: ' + found['gpu_names'] + ', compute capability ' + $
    strtrim(string(found['gpu_compute_capabilities'], format='(f5.1)'), 2)]
end

function ckn_selftest_lookup, name
  compile_opt idl2, hidden
  on_error, 2

  seed = 1
  A = 3 + 27 * randomu(seed, 32, 12)
  B = rebin([0, 2, 40, 0.3], 4, 12, 10) * randomu(seed, 4, 12, 10)
  B[2, *, *] += 30
  expected = dblarr(32, 12, 10)
  for level = 0, 9 do for band = 0, 11 do begin
    E = (double(A[*, band]) - B[1, band, level]) / B[2, band, level]
    expected[*, band, level] = E / (1 + E * B[3, band, level])
  endfor
  lines = !null
  foreach device, ckn_selftest_back_ends() do begin
    found = ckn_lookup(A, B, device=device)
    lines = [lines, ckn_selftest_compare(device + ' against an IDL loop', found, expected, 4e-6)]
  endforeach
  found = ckn_fetch(ckn_lookup(ckn_upload(A), B))
  return, [lines, ckn_selftest_compare('handles', found, expected, 4e-6)]
end

function ckn_selftest_correction, name
  compile_opt idl2, hidden
  on_error, 2

  scene = ckn_selftest_scene()
  lines = !null
  foreach device, ckn_selftest_back_ends() do begin
    found = ckn_correct(scene.radiance, scene.B, scene.levels, wavelengths=scene.nm, layout='bsq', $
      state=state, device=device, /quiet)
    lines = [lines, ckn_selftest_compare(device + ' reflectance', found, scene.ground, 0.002), $
      ckn_selftest_compare(device + ' vapor', state[*, *, 0], replicate(1.5, 48), 0.02)]
  endforeach
  return, lines
end

function ckn_selftest_morphology, name
  compile_opt idl2, hidden
  on_error, 2

  seed = 2
  image = fix(1000 * randomu(seed, 20, 15))
  expected = image
  for y = 0, 14 do for x = 0, 19 do $
    expected[x, y] = min(image[(x - 2) > 0:(x + 2) < 19, (y - 2) > 0:(y + 2) < 14])
  lines = !null
  foreach device, ckn_selftest_back_ends() do begin
    found = ckn_erode(image, element='square:5', device=device)
    lines = [lines, ckn_selftest_compare(device + ' against an IDL loop', found, expected, 0)]
  endforeach
  return, lines
end

function ckn_selftest_matching, name
  compile_opt idl2, hidden
  on_error, 2

  seed = 3
  image = randomu(seed, 32, 32)
  lines = !null
  foreach device, ckn_selftest_back_ends() do begin
    found = (ckn_match(image, shift(image, 2, -1), subvoxel=0, device=device))[3:4, *, *]
    lines = [lines, ckn_selftest_compare(device + ' shift', found, rebin([2, -1], 2, 4), 0)]
  endforeach
  return, lines
end

function ckn_selftest_sensing, name
  compile_opt idl2, hidden
  on_error, 2

  signal = dblarr(64)
  signal[16:23] = 1 + dindgen(8) / 8
  matrix = ckn_sensing_matrix(measurements=32, length=64, seed=4)
  lines = !null
  foreach device, ckn_selftest_back_ends() do begin
    found = ckn_recover(ckn_sense(signal, matrix, device=device), matrix, block=8, iterations=60, $
      device=device, /quiet)
    lines = [lines, ckn_selftest_compare(device + ' recovery', found, signal, 0.01)]
  endforeach
  return, lines
end

function ckn_selftest_tomography, name
  compile_opt idl2, hidden
  on_error, 2

  ; The middle ray of each view crosses a square of ones from side to side.
  views = ckn_make_views(scan='fan', count=4, source_to_axis=60, source_to_detector=90, pitch=1)
  lines = !null
  foreach device, ckn_selftest_back_ends() do begin
    found = (ckn_project(replicate(1., 9, 9), views, bins=3, device=device))[1, *]
    lines = [lines, ckn_selftest_compare(device + ' rays', found, replicate(9, 4), 1e-4)]
  endforeach
  return, lines
end

function ckn_selftest_errors, name
  compile_opt idl2, hidden
  on_error, 2

  request = [byte('lookup colour=blue'), 0b]
  status = call_external(ckn_library(), 'ckn_idl_run', request)
  said = strjoin(ckn_text('error'), ' ')
  if status ne 1 || strpos(said, 'colour') lt 0 then message, /noname, 'a wrong call gave: ' + said
  return, 'ok, a wrong call is refused by name'
end

function ckn_selftest_arithmetic, name
  compile_opt idl2, hidden
  on_error, 2

  found = ckn_lookup([[1.0], [2.0]], fltarr(4, 2, 3))
  raised = check_math()
  if raised ne 0 then message, /noname, 'a gain of 0 set CHECK_MATH to ' + strtrim(raised, 2)
  if ~array_equal(finite(found, /nan), 1) then message, /noname, 'a gain of 0 did not give NaN'
  tiny = 1e-30
  is_kept = tiny * 1e-10 gt 0
  underflow = check_math()
  if ~is_kept then message, /noname, "IDL's own subnormal numbers are flushed to zero"
  return, 'ok, CHECK_MATH stays clear, and subnormal numbers still exist'
end

function ckn_selftest_program, name
  compile_opt idl2, hidden
  on_error, 2

  version = (ckn_devices(/via_program))['version']
  return, ['version ' + version + ' at ' + ckn_program(), ckn_selftest_file_jobs(1)]
end

function ckn_selftest_files, name
  compile_opt idl2, hidden
  on_error, 2

  return, ckn_selftest_file_jobs(0)
end

function ckn_selftest_envi, name
  compile_opt idl2, hidden
  on_error, 2

  known = [routine_info(/functions), routine_info(/functions, /system)]
  if total(known eq 'ENVI') gt 0 then e = call_function('envi', /current)
  if n_elements(e) eq 0 || ~obj_valid(e) then return, 'skipped, since ENVI is not running'
  return, call_function('ckn_envi_selftest', e)
end

function ckn_selftest_loaded, name
  compile_opt idl2, hidden
  on_error, 2

  paths = stregex(ckn_read_text('/proc/self/maps'), $
    '/.*/lib(cubekiln|cuda|gdal|hdf5|netcdf|proj|tiff|tbb|stdc)[^/]*$', /extract)
  paths = paths[uniq(paths, sort(paths))]
  return, n_elements(paths) gt 1 ? paths[1:*] : 'none'
end

;+
; The names of the checks. The program comes before files, which are likelier to crash.
;
; :Private:
;-
function ckn_selftest_checks
  compile_opt idl2, hidden

  return, ['system', 'library', 'devices', 'lookup', 'correction', 'morphology', 'matching', $
    'sensing', 'tomography', 'errors', 'arithmetic', 'program', 'files', 'envi', 'loaded']
end
