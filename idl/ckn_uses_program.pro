; docformat = 'rst'

;+
; Whether a job goes through the program: as its keyword says, or else as the environment variable
; CUBEKILN_VIA_PROGRAM does, if the job can.
;
; :Params:
;   via_program : in, optional
;     The VIA_PROGRAM keyword.
;   array : in, optional, type=string
;     The field of an array or a handle, if the job has one; the program cannot reach those.
;
; :Private:
;-
function ckn_uses_program, via_program, array
  compile_opt idl2, hidden

  if n_elements(via_program) eq 0 then begin
    wish = getenv('CUBEKILN_VIA_PROGRAM')
    if wish eq '' || n_elements(array) gt 0 then return, 0
    return, total(strlowcase(wish) eq ['0', 'off', 'no', 'false']) eq 0
  endif
  if keyword_set(via_program) && n_elements(array) gt 0 then message, /noname, 'cubekiln: ' + $
    (strsplit(array, '@:#', /extract))[0] + ': with VIA_PROGRAM it must be a file, not an array'
  return, keyword_set(via_program)
end
