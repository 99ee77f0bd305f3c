; docformat = 'rst'
; Written by scripts/generate.

;+
; Make the views of a tomosynthesis, cone-beam or fan-beam scan.
;
; :Examples:
;   See examples/idl/example_make_views.pro.
;
; :Keywords:
;   scan : in, optional, default=tomosynthesis
;     tomosynthesis|cone|fan. A source that swings about y over a detector in the plane z = 0; a
;     source and a detector that circle the z axis; or that circle in 2-D.
;   angles : in, optional
;     Each view's angle in degrees, in place of count and arc.
;   count : in, optional
;     Number of evenly spaced views.
;   arc : in, optional
;     Degrees that they span: centred on 0 for tomosynthesis, with both ends; from 0 on a circle,
;     without the end, and by default 360.
;   source_to_axis : in, optional
;     From the source to the axis of rotation, in mm.
;   source_to_detector : in, optional
;     From the source to the detector at angle 0, in mm.
;   pitch : in, optional
;     Distance between bins in mm: U,V.
;   offset : in, optional
;     Shift of the detector's centre in mm: U,V.
;   tilt : in, optional
;     Degrees by which the detector then turns about its u, its v and u x v, in that order. In 2-D,
;     one angle, anticlockwise.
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
;   float64 [12, view], or [6, view] for a fan beam, in mm.
;-
function ckn_make_views, output=output, reuse=reuse, on_device=on_device, report=report, $
    progress=progress, quiet=quiet, via_program=via_program, _extra=options
  compile_opt idl2
  on_error, 2

  outputs = ['views']
  wanted = [1]
  if n_elements(output) gt 0 then ckn_output, output, 0, outputs, wanted, files
  results = ckn_call('make-views', '', options=options, progress=progress, quiet=quiet, $
    via_program=via_program, outputs=outputs, wanted=wanted, files=files, reuse=reuse, $
    on_device=on_device)
  if arg_present(report) then report = ckn_report()
  if ~ptr_valid(results[0]) then return, output
  return, temporary(*results[0])
end
