; docformat = 'rst'

;+
; The field for an option. Numbers are added to `numbers`, of which `taken` are in use; both may
; be undefined at first.
;
; :Private:
;-
function ckn_option, name, value, numbers, taken
  compile_opt idl2, hidden

  type = size(value, /type)
  count = n_elements(value)
  if type eq 7 then return, name + '=' + (count eq 1 ? value[0] : strjoin(value[*], ','))
  if type eq 6 || (type ge 8 && type le 11) then message, /noname, $
    'cubekiln: ' + name + ': got a ' + size(value, /tname) + ', expected numbers or text'
  if name eq 'no_data' && finite(value[0], /nan) then return, ''  ; NaN always is

  if n_elements(taken) eq 0 then begin
    numbers = dblarr(100)
    taken = 1
  endif
  if taken + 2 + count gt n_elements(numbers) then numbers = [numbers, dblarr(count + 100)]
  numbers[taken] = type
  numbers[taken + 1] = count
  numbers[taken + 2] = value[*]
  taken += 2 + count
  return, '%' + name
end
