; docformat = 'rst'

;+
; The field for an option. Numbers are added to `numbers`, which begins as 0D.
;
; :Private:
;-
function ckn_option, name, value, numbers
  compile_opt idl2, hidden

  type = size(value, /type)
  if type eq 7 then return, name + '=' + strjoin(value[*], ',')
  if type eq 6 || (type ge 8 && type le 11) then message, /noname, $
    'cubekiln: ' + name + ': got a ' + size(value, /tname) + ', expected numbers or text'
  if name eq 'no_data' && finite(value[0], /nan) then return, ''  ; NaN always is
  numbers = [numbers, type, n_elements(value), value[*]]
  return, '%' + name
end
