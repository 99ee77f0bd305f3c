; docformat = 'rst'
; Written by scripts/generate.

;+
; Copy a cube as float32 physical values, to another format or interleave.
;
; :Examples:
;   See examples/idl/example_convert.pro.
;
; :Params:
;   cube : in, required, type="array, handle or file name"
;     The cube to read.
;
; :Keywords:
;   wavelengths : in, optional
;     Band centres in place of the cube's own: an array or a list in nm, or a text file.
;   fwhm : in, optional
;     Band widths in nm, or one for all bands, in place of the cube's own.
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
;   Its values with gains and offsets applied; no-data is NaN.
;-
function ckn_convert, cube, output=output, reuse=reuse, on_device=on_device, report=report, $
    progress=progress, quiet=quiet, via_program=via_program, _extra=options
  compile_opt idl2
  on_error, 2

  outputs = ['converted']
  wanted = [1]
  if n_elements(output) gt 0 then ckn_output, output, 0, outputs, wanted, files
  results = ckn_call('convert', ['cube', 'wavelengths', 'fwhm'], cube, options=options, $
    progress=progress, quiet=quiet, via_program=via_program, outputs=outputs, wanted=wanted, $
    files=files, reuse=reuse, on_device=on_device)
  if arg_present(report) then report = ckn_report()
  if ~ptr_valid(results[0]) then return, output
  return, temporary(*results[0])
end
