; docformat = 'rst'
; Written by scripts/generate.

;+
; Find where one element fits the foreground and another the background.
;
; :Examples:
;   See examples/idl/example_hit_or_miss.pro.
;
; :Params:
;   image : in, required, type="array, handle or file name"
;     An image, a stack of bands or a volume: uint8, int16, uint16, int32, uint32 or float32.
;   element : in, optional, type="array, handle or file name"
;     A mask that is 0 outside the element. One of a single plane filters each band alone. As text,
;     here or as ELEMENT=: square:SIDE, rectangle:WIDTH,HEIGHT[,DEPTH], line:LENGTH[,DEGREES],
;     disc:RADIUS, diamond:RADIUS, cube:SIDE, ball:RADIUS, or a file with a mask.
;   miss : in, optional, type="array, handle or file name"
;     A mask of what must be background. By default the element's negative values or, if it has
;     none, the rest of its box. As text, here or as MISS=: A shape or a file, like element, for the
;     background.
;
; :Keywords:
;   origin : in, optional
;     The element's pixel that lies on the result's, x,y[,z] from 0; by default half its size,
;     rounded down.
;   border : in, optional, default=neutral
;     neutral|replicate|constant|idl. Beyond the image: nothing, the nearest pixel, the value of
;     outside, or the rule of IDL's ERODE and DILATE.
;   outside : in, optional
;     The value beyond a constant border; by default 0.
;   binary : in, optional, default=off
;     Take every value but 0 as 1.
;   keep_no_data : in, optional, default=off
;     Leave missing pixels missing; otherwise they get their neighbours' result.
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
;   The result, with the image's type and shape.
;-
function ckn_hit_or_miss, image, element, miss, output=output, reuse=reuse, on_device=on_device, $
    report=report, progress=progress, quiet=quiet, via_program=via_program, _extra=options
  compile_opt idl2
  on_error, 2

  outputs = ['filtered']
  wanted = [1]
  if n_elements(output) gt 0 then ckn_output, output, 0, outputs, wanted, files
  results = ckn_call('hit-or-miss', ['image', 'element', 'miss'], image, element, miss, $
    options=options, progress=progress, quiet=quiet, via_program=via_program, outputs=outputs, $
    wanted=wanted, files=files, reuse=reuse, on_device=on_device)
  if arg_present(report) then report = ckn_report()
  if ~ptr_valid(results[0]) then return, output
  return, temporary(*results[0])
end
