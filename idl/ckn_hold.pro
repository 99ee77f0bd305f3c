; docformat = 'rst'

;+
; The field for an operand that is no parameter. An array is moved into the next free heap variables
; of `held`, after its SIZE; `count` of them are taken.
;
; :Private:
;-
function ckn_hold, name, value, held, count, device
  compile_opt idl2, hidden

  if ~isa(value, /number) then return, ckn_operand(name, value, device)
  if count eq n_elements(held) then message, /noname, 'cubekiln: too many arrays in one call'
  held[count] = ptr_new(size(value, /l64))
  held[count + 1] = ptr_new(value, /no_copy)
  count += 2
  return, '@' + name
end
