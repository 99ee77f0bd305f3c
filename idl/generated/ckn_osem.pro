; docformat = 'rst'
; Written by scripts/generate.

;+
; Reconstruct a volume from its projections by MLEM or ordered subsets (OSEM).
;
; :Examples:
;   See examples/idl/example_osem.pro.
;
; :Params:
;   projections : in, required, type="array, handle or file name"
;     Line integrals or counts: [u, v, view], or [u, view] in 2-D. NaN is left out.
;   views : in, optional, type="array, handle or file name"
;     For each view, 12 numbers in mm: x, y, z of the source, the detector's centre, the step along
;     a row and the step along a column. In 2-D, 6: x, y of the first three.
;
; :Keywords:
;   start : in, optional
;     The volume to start from, in place of ones. A voxel of 0 stays 0.
;   dead : in, optional
;     Not 0 at the bins to leave out; for all views, or for each.
;   flat : in, optional
;     Like incident, with a count for each bin; for all views, or for each.
;   size : in, optional
;     Voxels of the volume: X,Y,Z, or X,Y in 2-D.
;   voxel : in, optional, default=1
;     Sides of a voxel in mm: X,Y,Z.
;   corner : in, optional
;     Outer corner of the first voxel in mm: X,Y,Z. By default the volume is centred on the origin.
;   model : in, optional, default=exact
;     exact|joseph. The ray's exact length in each voxel, or Joseph's faster interpolation.
;   subsets : in, optional, default=1
;     Subset k of M has the views k, k + M, ...; 1 is MLEM.
;   iterations : in, optional, default=10
;     Passes through all subsets.
;   incident : in, optional
;     The data are X-ray counts, and this is the count without an object.
;   residuals : out, optional
;     float64: |y - Ax| / |y| of each iteration, taken before each subset's update.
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
;   float32 [x, y, z], or [x, y] in 2-D. A voxel that no ray meets keeps its start.
;-
function ckn_osem, projections, views, residuals=residuals, output=output, reuse=reuse, $
    on_device=on_device, report=report, progress=progress, quiet=quiet, via_program=via_program, $
    _extra=options
  compile_opt idl2
  on_error, 2

  outputs = ['volume', 'residuals']
  wanted = [1, arg_present(residuals)]
  if n_elements(output) gt 0 then ckn_output, output, 0, outputs, wanted, files
  if n_elements(residuals) gt 0 then ckn_output, residuals, 1, outputs, wanted, files
  results = ckn_call('osem', ['projections', 'views', 'start', 'dead', 'flat'], projections, $
    views, options=options, progress=progress, quiet=quiet, via_program=via_program, $
    outputs=outputs, wanted=wanted, files=files, reuse=reuse, on_device=on_device)
  if arg_present(report) then report = ckn_report()
  if ptr_valid(results[1]) then residuals = temporary(*results[1])
  if ~ptr_valid(results[0]) then return, output
  return, temporary(*results[0])
end
