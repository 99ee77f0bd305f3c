; docformat = 'rst'

;+
; The field for an operand that is no array: a file name or a handle. A handle sets `device`, if
; that is not set yet.
;
; :Private:
;-
function ckn_operand, name, value, device
  compile_opt idl2, hidden

  if ckn_is_handle(value) then begin
    if n_elements(device) eq 0 then value->getproperty, device=device
    return, value->as(name)
  endif
  if size(value, /type) eq 7 && n_elements(value) eq 1 then return, name + '=' + ckn_path(value[0])
  message, /noname, 'cubekiln: ' + name + ': got a ' + size(value, /tname) + $
    ', expected an array, a file name or a handle that is not stale'
end
