; docformat = 'rst'

;+
; Frees the arrays behind handles at once. Any later use of those handles is an error.
;
; :Params:
;   handles : in, required
;     A handle, or an array of them.
;-
pro ckn_free, handles
  compile_opt idl2
  on_error, 2

  if n_elements(handles) eq 0 then message, /noname, 'cubekiln: expected a handle'
  for i = 0, n_elements(handles) - 1 do begin
    handle = handles[i]
    if ~ckn_is_handle(handle) then message, /noname, 'cubekiln: expected a handle that is not stale'
    ckn_check, ckn_ask('ckn_idl_free', ['free', handle->as('handle')], 0d)
  endfor
end
