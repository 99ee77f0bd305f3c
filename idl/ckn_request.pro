; docformat = 'rst'

;+
; Joins the fields of a request, which src/api/idl/call.hpp describes, to be passed by value.
;
; GDL starts all its threads for each conversion to or from a string, be it BYTE, LONG or STRTRIM
; of one number. That costs more than a line's correction, so requests are made without any.
;
; :Private:
;-
function ckn_request, fields
  compile_opt idl2, hidden

  separator = string(31b)
  if strpos(strjoin(fields), separator) ge 0 then message, /noname, $
    'cubekiln: a file name or a keyword holds the control character 31, which cannot be passed'
  return, strjoin(fields, separator)
end
