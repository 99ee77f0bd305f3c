; docformat = 'rst'
; Written by scripts/generate.

;+
; Measure each row of an image, or each spectrum of a cube, through a matrix.
;
; :Examples:
;   See examples/idl/example_sense.pro.
;
; :Params:
;   image : in, required, type="array, handle or file name"
;     One row, an image or a cube, of any type.
;   matrix : in, required, type="array, handle or file name"
;     The sensing matrix, [signal value, measurement]. In place of a file name, gaussian:256x512:7
;     or bernoulli:256x512:7 makes one of 256 measurements from seed 7; without one, the seed is 0.
;
; :Keywords:
;   along : in, optional, default=sample
;     sample|band. What a row is: a line of an image (sample), or a spectrum of a cube (band).
;   precision : in, optional
;     single|double. By default double if the data or the matrix is, and single otherwise.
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
;   The matrix times each row, in the chosen precision.
;-
function ckn_sense, image, matrix, output=output, reuse=reuse, on_device=on_device, report=report, $
    progress=progress, quiet=quiet, via_program=via_program, _extra=options
  compile_opt idl2
  on_error, 2

  outputs = ['measurements']
  wanted = [1]
  if n_elements(output) gt 0 then ckn_output, output, 0, outputs, wanted, files
  results = ckn_call('sense', ['image', 'matrix'], image, matrix, options=options, $
    progress=progress, quiet=quiet, via_program=via_program, outputs=outputs, wanted=wanted, $
    files=files, reuse=reuse, on_device=on_device)
  if arg_present(report) then report = ckn_report()
  if ~ptr_valid(results[0]) then return, output
  return, temporary(*results[0])
end
