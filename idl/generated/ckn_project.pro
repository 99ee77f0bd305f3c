; docformat = 'rst'
; Written by scripts/generate.

;+
; Integrate a volume along the ray from the source to every bin of every view.
;
; :Examples:
;   See examples/idl/example_project.pro.
;
; :Params:
;   volume : in, required, type="array, handle or file name"
;     The volume [x, y, z], or an image [x, y].
;   views : in, optional, type="array, handle or file name"
;     For each view, 12 numbers in mm: x, y, z of the source, the detector's centre, the step along
;     a row and the step along a column. In 2-D, 6: x, y of the first three.
;
; :Keywords:
;   bins : in, optional
;     Bins of the detector: U,V, or U in 2-D.
;   voxel : in, optional, default=1
;     Sides of a voxel in mm: X,Y,Z.
;   corner : in, optional
;     Outer corner of the first voxel in mm: X,Y,Z. By default the volume is centred on the origin.
;   model : in, optional, default=exact
;     exact|joseph. The ray's exact length in each voxel, or Joseph's faster interpolation.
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
;   float32 [u, v, view], or [u, view] in 2-D: values times mm.
;-
function ckn_project, volume, views, output=output, reuse=reuse, on_device=on_device, $
    report=report, progress=progress, quiet=quiet, via_program=via_program, _extra=options
  compile_opt idl2
  on_error, 2

  outputs = ['projections']
  wanted = [1]
  if n_elements(output) gt 0 then ckn_output, output, 0, outputs, wanted, files
  results = ckn_call('project', ['volume', 'views'], volume, views, options=options, $
    progress=progress, quiet=quiet, via_program=via_program, outputs=outputs, wanted=wanted, $
    files=files, reuse=reuse, on_device=on_device)
  if arg_present(report) then report = ckn_report()
  if ~ptr_valid(results[0]) then return, output
  return, temporary(*results[0])
end
