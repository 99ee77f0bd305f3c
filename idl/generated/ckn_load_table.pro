; docformat = 'rst'
; Written by scripts/generate.

;+
; Interpolate a table to the atmosphere array B[4, band, vapor].
;
; :Examples:
;   See examples/idl/example_load_table.pro.
;
; :Params:
;   table : in, required, type=string
;     A cubekiln table, a folder of MODTRAN .chn files, or an ISOFIT lut.nc.
;
; :Keywords:
;   table_at : in, optional
;     Where to stand on an imported table's other axes, such as observer_zenith=8. By default
;     import-table keeps them, and other commands stand in the middle.
;   aerosol : in, optional
;     The AOD at 550 nm, within the table; by default the nearest to 0.06.
;   levels : in, optional, default=100
;     The number of vapor levels, evenly spaced over the table's range.
;   vapor_levels : out, optional
;     Each level's water vapor in g/cm2.
;   wavelengths : out, optional
;     Band centres in nm.
;   fwhm : out, optional
;     Band widths in nm.
;   output : in, optional
;     A file to write the result to; its name is then returned.
;   reuse : in, out, optional
;     An earlier result, whose memory is moved into this one if it fits.
;   on_device : in, optional
;     Return handles. That is the default where an input is a handle.
;   report : out, optional
;     A hash of what the job reports; see CKN_REPORT.
;   progress : in, optional
;     The name of a function of the fraction done; it returns 0 to cancel.
;   quiet : in, optional
;     Print no warnings.
;   via_program : in, optional
;     Run a job on files in the cubekiln program, and not inside IDL.
;   _extra : in, optional
;     Any other option in docs/reference.md, such as DEVICE='cuda'.
;
; :Returns:
;   float32 B[4, band, vapor]: zero, path radiance, transmitted radiance and spherical albedo.
;-
function ckn_load_table, table, vapor_levels=vapor_levels, wavelengths=wavelengths, fwhm=fwhm, $
    output=output, reuse=reuse, on_device=on_device, report=report, progress=progress, $
    quiet=quiet, via_program=via_program, _extra=options
  compile_opt idl2
  on_error, 2

  outputs = ['atmosphere', 'vapor_levels', 'wavelengths', 'fwhm']
  wanted = [1, arg_present(vapor_levels), arg_present(wavelengths), arg_present(fwhm)]
  if n_elements(output) gt 0 then ckn_output, output, 0, outputs, wanted, files
  if n_elements(vapor_levels) gt 0 then ckn_output, vapor_levels, 1, outputs, wanted, files
  if n_elements(wavelengths) gt 0 then ckn_output, wavelengths, 2, outputs, wanted, files
  if n_elements(fwhm) gt 0 then ckn_output, fwhm, 3, outputs, wanted, files
  results = ckn_call('load-table', ['table'], table, options=options, progress=progress, $
    quiet=quiet, via_program=via_program, outputs=outputs, wanted=wanted, files=files, $
    reuse=reuse, on_device=on_device)
  if arg_present(report) then report = ckn_report()
  if ptr_valid(results[1]) then vapor_levels = temporary(*results[1])
  if ptr_valid(results[2]) then wavelengths = temporary(*results[2])
  if ptr_valid(results[3]) then fwhm = temporary(*results[3])
  if ~ptr_valid(results[0]) then return, output
  return, temporary(*results[0])
end
