; docformat = 'rst'

;+
; Prints warnings.
;
; :Private:
;-
pro ckn_warn, warnings
  compile_opt idl2, hidden

  foreach warning, warnings do $
    if warning ne '' then message, /informational, /noname, 'cubekiln: ' + warning
end
