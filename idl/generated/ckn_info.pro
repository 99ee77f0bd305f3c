; docformat = 'rst'
; Written by scripts/generate.

;+
; Report a cube's size, wavelengths, scaling and georeferencing.
;
; :Examples:
;   See examples/idl/example_info.pro.
;
; :Params:
;   cube : in, required, type="array, handle or file name"
;     The cube to describe.
;
; :Keywords:
;   wavelengths : in, optional
;     Band centres in place of the cube's own: an array or a list in nm, or a text file.
;   fwhm : in, optional
;     Band widths in nm, or one for all bands, in place of the cube's own.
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
;   The report.
;-
function ckn_info, cube, report=report, progress=progress, quiet=quiet, via_program=via_program, $
    _extra=options
  compile_opt idl2
  on_error, 2

  void = ckn_call('info', ['cube', 'wavelengths', 'fwhm'], cube, options=options, $
    progress=progress, quiet=quiet, via_program=via_program)
  report = ckn_report()
  return, report
end
