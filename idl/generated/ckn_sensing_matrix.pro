; docformat = 'rst'
; Written by scripts/generate.

;+
; Make a seeded random matrix for compressive sensing.
;
; :Examples:
;   See examples/idl/example_sensing_matrix.pro.
;
; :Keywords:
;   measurements : in, optional
;     Rows of the matrix. Required.
;   length : in, optional
;     Columns of the matrix: the values in a signal. Required.
;   distribution : in, optional, default=gaussian
;     gaussian|bernoulli. Normal values, or random signs; both have the variance 1 / measurements.
;   seed : in, optional, default=0
;     The same seed gives the same matrix on every platform.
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
;   float32, [length, measurements].
;-
function ckn_sensing_matrix, output=output, reuse=reuse, on_device=on_device, report=report, $
    progress=progress, quiet=quiet, via_program=via_program, _extra=options
  compile_opt idl2
  on_error, 2

  outputs = ['matrix']
  wanted = [1]
  if n_elements(output) gt 0 then ckn_output, output, 0, outputs, wanted, files
  results = ckn_call('sensing-matrix', '', options=options, progress=progress, quiet=quiet, $
    via_program=via_program, outputs=outputs, wanted=wanted, files=files, reuse=reuse, $
    on_device=on_device)
  if arg_present(report) then report = ckn_report()
  if ~ptr_valid(results[0]) then return, output
  return, temporary(*results[0])
end
