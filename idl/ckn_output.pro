; docformat = 'rst'

;+
; Sends one of a wrapper's `outputs` to a file, if its keyword names one, and so not to an array.
; The first output's keyword is for nothing else.
;
; :Private:
;-
pro ckn_output, keyword, number, outputs, wanted, files
  compile_opt idl2, hidden

  if size(keyword, /type) eq 7 && n_elements(keyword) eq 1 then begin
    file = outputs[number] + '=' + ckn_path(keyword[0])
    files = n_elements(files) gt 0 ? [files, file] : [file]
    wanted[number] = 0
  endif else if number eq 0 then $
    message, /noname, 'cubekiln: OUTPUT: expected a file name; to reuse an array, give REUSE'
end
