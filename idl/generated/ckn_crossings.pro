; docformat = 'rst'
; Written by scripts/generate.

;+
; List the points where chosen rays cross the planes between voxels.
;
; :Examples:
;   See examples/idl/example_crossings.pro.
;
; :Params:
;   views : in, optional, type="array, handle or file name"
;     For each view, 12 numbers in mm: x, y, z of the source, the detector's centre, the step along
;     a row and the step along a column. In 2-D, 6: x, y of the first three.
;
; :Keywords:
;   bins : in, optional
;     Bins of the detector: U,V, or U in 2-D.
;   size : in, optional
;     Voxels of the volume: X,Y,Z, or X,Y in 2-D.
;   voxel : in, optional, default=1
;     Sides of a voxel in mm: X,Y,Z.
;   corner : in, optional
;     Outer corner of the first voxel in mm: X,Y,Z. By default the volume is centred on the origin.
;   rays : in, optional
;     Only these rays, such as 0,4,10:19; a ray is (view * V + v) * U + u.
;   tile : in, optional
;     Only this part of the detector: first u, first v, width, height.
;   from_views : in, optional
;     Only these views, such as 0,4,10:19.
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
;   float64 [6, point]: ray; x, y, z and distance from the source in mm; the voxel entered, or -1. A
;   ray that misses has one point of NaN.
;-
function ckn_crossings, views, output=output, reuse=reuse, on_device=on_device, report=report, $
    progress=progress, quiet=quiet, via_program=via_program, _extra=options
  compile_opt idl2
  on_error, 2

  outputs = ['points']
  wanted = [1]
  if n_elements(output) gt 0 then ckn_output, output, 0, outputs, wanted, files
  results = ckn_call('crossings', ['views'], views, options=options, progress=progress, $
    quiet=quiet, via_program=via_program, outputs=outputs, wanted=wanted, files=files, $
    reuse=reuse, on_device=on_device)
  if arg_present(report) then report = ckn_report()
  if ~ptr_valid(results[0]) then return, output
  return, temporary(*results[0])
end
