; docformat = 'rst'

;+
; A number of a type as text, with no more digits than it takes to read it back. The library spells
; them alike, so that results do not depend on where a job runs.
;
; :Private:
;-
function ckn_run_program_digits, number, type
  compile_opt idl2, hidden

  foreach digits, type eq 4 ? ['7', '9'] : ['15', '16', '17'] do begin
    text = strtrim(string(number, format='(g0.' + digits + ')'), 2)
    if (type eq 4 ? float(text) : double(text)) eq number then break
  endforeach
  return, text
end

;+
; The program's arguments: the fields, with the options' numbers written out.
;
; :Private:
;-
function ckn_run_program_words, fields, numbers
  compile_opt idl2, hidden

  words = fields[where(fields ne '')]
  taken = 1
  for at = 0, n_elements(words) - 1 do begin
    if strmid(words[at], 0, 1) ne '%' then continue
    texts = strarr(long(numbers[taken + 1]))
    for i = 0, n_elements(texts) - 1 do $
      texts[i] = ckn_run_program_digits(numbers[taken + 2 + i], long(numbers[taken]))
    words[at] = strmid(words[at], 1) + '=' + strjoin(texts, ',')
    taken += 2 + n_elements(texts)
  endfor
  return, words
end

;+
; Runs a job of CKN_CALL in the program.
;
; :Params:
;   report : out, type=strarr
;     The records of its report.
;
; :Returns:
;   A pointer for each of `outputs` that is wanted.
;
; :Private:
;-
function ckn_run_program, fields, numbers, outputs, wanted, progress, report
  compile_opt idl2, hidden

  run = obj_new('ckn_spawned')
  words = ckn_run_program_words(fields, numbers)
  for i = 0, n_elements(wanted) - 1 do if wanted[i] then words = [words, run->output(outputs[i])]
  report = run->finish(words, progress)
  results = ptrarr(n_elements(wanted) > 1)
  for i = 0, n_elements(wanted) - 1 do $
    if wanted[i] then results[i] = ptr_new(run->array(outputs[i]))
  return, results
end
