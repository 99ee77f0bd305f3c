; docformat = 'rst'

;+
; ENVI Classic calls this when it starts, if this file is in its save_add folder.
;-
pro ckn_classic_correct_define_buttons, buttons
  compile_opt idl2

  envi_define_menu_button, buttons, value='cubekiln Atmospheric Correction', uvalue='cubekiln', $
    event_pro='ckn_classic_correct_event', ref_value='Spectral', position='last', /separator
end

;+
; Asks for the files, and corrects. It is a function so that CKN_ATTEMPT can call it.
;-
function ckn_classic_correct_ask, event
  compile_opt idl2, hidden
  on_error, 2

  envi_select, title='Radiance', fid=fid, dims=dims, pos=pos
  if fid[0] eq -1 then return, 0
  table = envi_pickfile(title='Atmosphere table (cancel to use the built-in atmosphere)')
  if table ne '' then atmosphere = {table: table} else begin
    obs = envi_pickfile(title='Observation geometry (obs)')
    if obs eq '' then return, 0
    loc = envi_pickfile(title='Locations (loc)')
    if loc eq '' then return, 0
    atmosphere = {obs: obs, loc: loc}
  endelse
  out_name = envi_pickfile(title='Output reflectance', /output)
  if out_name eq '' then return, 0
  ckn_classic_correct, fid=fid[0], dims=dims, pos=pos, out_name=out_name, _extra=atmosphere
  return, 1
end

pro ckn_classic_correct_event, event
  compile_opt idl2

  if ckn_attempt('ckn_classic_correct_ask', event) then return
  if strpos(!error_state.msg, 'was cancelled') lt 0 then envi_error, !error_state.msg
end

;+
; Writes an image that has no ENVI file of its own, such as one in memory, line by line.
;-
pro ckn_classic_correct_export, fid, path, status
  compile_opt idl2, hidden

  envi_file_query, fid, ns=ns, nl=nl, nb=nb, dims=dims, data_type=data_type, wl=wl, fwhm=fwhm, $
    wavelength_units=units, bbl=bbl, data_gains=gains, data_offsets=offsets, $
    data_ignore_value=ignore, acquisition_time=time, sun_elevation=elevation, sun_azimuth=azimuth
  openw, unit, path, /get_lun
  for line = 0, nl - 1 do begin
    writeu, unit, envi_get_slice(fid=fid, line=line, pos=lindgen(nb), xs=0, xe=ns - 1, /bil)
    if status->progress(double(line) / nl) then continue
    free_lun, unit
    message, /noname, 'cubekiln: correct was cancelled'
  endfor
  free_lun, unit

  ; What an image lacks comes back as a single placeholder.
  if n_elements(wl) ne nb then wl = !null
  if n_elements(fwhm) ne nb then fwhm = !null
  if n_elements(bbl) ne nb then bbl = !null
  if n_elements(gains) ne nb then gains = !null
  if n_elements(offsets) ne nb then offsets = !null
  envi_setup_head, fname=path, ns=ns, nl=nl, nb=nb, data_type=data_type, interleave=1, offset=0, $
    wl=wl, fwhm=fwhm, wavelength_unit=units, bbl=bbl, data_gains=gains, data_offsets=offsets, $
    data_ignore_value=ignore, acquisition_time=time, sun_elevation=elevation, $
    sun_azimuth=azimuth, inherit=envi_set_inheritance(fid, dims, /spatial), /write

  ; These say what the values mean, and ENVI_SETUP_HEAD has no keywords for them.
  openw, unit, strmid(path, 0, strpos(path, '.', /reverse_search)) + '.hdr', /get_lun, /append
  foreach key, ['data units', 'calibration scale factor'] do begin
    value = envi_get_header_value(fid, key, undefined=undefined)
    if ~undefined then printf, unit, key + ' = {' + strjoin(strtrim(value, 2), ', ') + '}', format='(a)'
  endforeach
  free_lun, unit
end

;+
; Corrects an image that is open in ENVI Classic, and opens the reflectance.
;
; :Examples:
;   ::
;
;     envi_open_file, 'radiance.img', r_fid=fid
;     ckn_classic_correct, fid=fid, out_name='reflectance.img', table='table.h5', r_fid=result
;
; :Keywords:
;   fid : in, required
;     The radiance.
;   dims : in, optional, type=lonarr(5)
;     A spatial subset. It also cuts OBS, LOC and the like, which cover the whole image.
;   pos : in, optional, type=lonarr
;     A subset of the bands.
;   out_name : in, required, type=string
;     The file for the reflectance. The state image is written beside it.
;   r_fid : out, optional
;     The reflectance.
;   _extra : in, optional
;     The keywords of CKN_CORRECT, such as TABLE, OBS, LOC, AEROSOL and VIA_PROGRAM.
;-
pro ckn_classic_correct, fid=fid, dims=dims, pos=pos, out_name=out_name, r_fid=r_fid, _extra=options
  compile_opt idl2
  on_error, 2

  r_fid = -1l
  if n_elements(fid) ne 1 || fid[0] le 0 then $
    message, /noname, 'cubekiln: FID: expected the ID of an open file'
  if size(out_name, /type) ne 7 then message, /noname, 'cubekiln: OUT_NAME: expected a file name'
  if n_elements(dims) gt 0 then begin
    if n_elements(dims) ne 5 || dims[0] ne -1 then message, /noname, $
      'cubekiln: DIMS: expected [-1, first sample, last sample, first line, last line]'
    samples = strjoin(strtrim(long(dims[1:2]), 2), ':')
    lines = strjoin(strtrim(long(dims[3:4]), 2), ':')
  endif

  envi_file_query, fid, fname=radiance, file_type=file_type
  status = obj_new('ckn_classic_status', ['Input: ' + radiance, 'Output: ' + out_name])
  is_plain = file_type eq envi_file_type('ENVI Standard') && $
    file_test(radiance, /noexpand_path)
  if ~is_plain then begin
    ckn_envi_spare_sources, hash('url', radiance), list(out_name)
    scratch = obj_new('ckn_scratch')
    radiance = scratch->path('radiance.img')
    ckn_classic_correct_export, fid, radiance, status
  endif
  if n_elements(pos) gt 0 then bands = long(pos)
  void = ckn_correct(radiance, output=out_name, samples=samples, lines=lines, bands=bands, $
    progress=status, _extra=options)
  obj_destroy, status
  envi_open_file, out_name, r_fid=r_fid
end
