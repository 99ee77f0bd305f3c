; docformat = 'rst'
; Written by scripts/generate.

;+
; Find where each block of one image or volume lies in another.
;
; :Examples:
;   See examples/idl/example_match.pro.
;
; :Params:
;   reference : in, required, type="array, handle or file name"
;     The image [x,y] or volume [x,y,z] that is cut into blocks: uint8, int16, uint16 or float32.
;   moving : in, required, type="array, handle or file name"
;     The image or volume that is searched; its size and type may differ.
;
; :Keywords:
;   reference_mask : in, optional
;     0, NaN or no-data at the voxels of reference to leave out. One plane stands for all.
;   moving_mask : in, optional
;     The same for moving.
;   points : in, optional
;     Corners of the blocks, in place of a grid: [2,n] or [3,n], or a text file with x,y or x,y,z on
;     each line.
;   block : in, optional, default=16
;     Size of a block in voxels: x,y,z, or one number for every axis.
;   search : in, optional, default=4
;     How far to search either way from the offset, in voxels.
;   step : in, optional
;     Distance between the blocks of the grid; by default their size.
;   offset : in, optional
;     The displacement to search around; by default what the geotransforms give, or 0.
;   metric : in, optional, default=zncc
;     zncc|abs-zncc|ssd|sad. Zero-mean normalised correlation, its absolute value, or the sum of
;     squared or absolute differences.
;   subvoxel : in, optional, default=on
;     Refine each displacement to a fraction of a voxel.
;   min_overlap : in, optional, default=0.5
;     More than this share of a block must be present in both inputs; 1 means all of it.
;   band : in, optional
;     Match one band of each input as an image: its index from 0, or one for each.
;   scores : out, optional
;     float32 [dx,dy,dz,column,row], without dz for images: every score.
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
;   float64 [field,column,row], with the fields x, y, z, dx, dy, dz, score, status, second, count,
;   and the mean and variance of each side. Status: 0 matched, 1 flat, 2 too few voxels, 3 peak on
;   the edge, 4 not refined.
;-
function ckn_match, reference, moving, scores=scores, output=output, reuse=reuse, $
    on_device=on_device, report=report, progress=progress, quiet=quiet, via_program=via_program, $
    _extra=options
  compile_opt idl2
  on_error, 2

  outputs = ['matches', 'scores']
  wanted = [1, arg_present(scores)]
  if n_elements(output) gt 0 then ckn_output, output, 0, outputs, wanted, files
  if n_elements(scores) gt 0 then ckn_output, scores, 1, outputs, wanted, files
  results = ckn_call('match', ['reference', 'moving', 'reference_mask', 'moving_mask', 'points'], $
    reference, moving, options=options, progress=progress, quiet=quiet, via_program=via_program, $
    outputs=outputs, wanted=wanted, files=files, reuse=reuse, on_device=on_device)
  if arg_present(report) then report = ckn_report()
  if ptr_valid(results[1]) then scores = temporary(*results[1])
  if ~ptr_valid(results[0]) then return, output
  return, temporary(*results[0])
end
