; docformat = 'rst'

;+
; Calls the library with four inputs and the ten heap variables of `held`, all by reference. An
; input that is no array becomes a dummy, since CALL_EXTERNAL takes no undefined variable; the
; inputs rotate through the first place to be looked at, which copies none of them.
;
; :Private:
;-
function ckn_call_external, entry, fields, held, a, b, c, d, turn
  compile_opt idl2, hidden

  if n_elements(turn) eq 0 then turn = 0
  if turn lt 4 then begin
    if total(size(a, /type) eq [0, 7, 8, 10, 11]) eq 0 then $
      return, ckn_call_external(entry, fields, held, b, c, d, a, turn + 1)
    return, ckn_call_external(entry, fields, held, b, c, d, 0b, turn + 1)
  endif
  ; GDL 1.0.1 aborts if Ctrl-C stops it at a RETURN, so the long call is a statement of its own.
  status = call_external(ckn_library(), entry, ckn_request(fields), $
    size(a, /l64), a, size(b, /l64), b, size(c, /l64), c, size(d, /l64), d, $
    size(*held[0], /l64), *held[0], size(*held[1], /l64), *held[1], $
    size(*held[2], /l64), *held[2], size(*held[3], /l64), *held[3], $
    size(*held[4], /l64), *held[4], size(*held[5], /l64), *held[5], $
    size(*held[6], /l64), *held[6], size(*held[7], /l64), *held[7], $
    size(*held[8], /l64), *held[8], size(*held[9], /l64), *held[9])
  return, status
end

;+
; Real numbers as text: in the short format if that reads back the same, or else in the long one.
;
; :Private:
;-
function ckn_call_digits, values, short, long
  compile_opt idl2, hidden

  texts = string(values, format=short)
  exact = array_equal(fix(texts, type=size(values, /type)), values)
  return, strtrim(exact ? texts : string(values, format=long), 2)
end

;+
; The field for an option.
;
; :Private:
;-
function ckn_call_option, name, value
  compile_opt idl2, hidden

  type = size(value, /type)
  if total(type eq [6, 8, 9, 10, 11]) gt 0 then message, /noname, $
    'cubekiln: ' + name + ': got a ' + size(value, /tname) + ', expected numbers or text'
  if name eq 'no_data' && type ne 7 && finite(value[0], /nan) then return, ''  ; NaN always is
  case type of
    4: texts = ckn_call_digits(value[*], '(g20.7)', '(g20.9)')
    5: texts = ckn_call_digits(value[*], '(g30.15)', '(g30.17)')
    7: texts = value[*]
    else: texts = strtrim(long64(value[*]), 2)
  endcase
  return, name + '=' + strjoin(texts, ',')
end

;+
; The field for an operand that is a file name, a handle, or the array of pair number `pair`. A
; handle sets `device`, if that is not set yet.
;
; :Private:
;-
function ckn_call_operand, name, value, pair, device
  compile_opt idl2, hidden

  type = size(value, /type)
  if type eq 0 then return, ''
  if type eq 7 && n_elements(value) eq 1 then return, name + '=' + ckn_path(value[0])
  if total(type eq [7, 8, 10, 11]) eq 0 then return, '@' + name + ':' + strtrim(pair, 2)
  if ~ckn_is_handle(value) then message, /noname, 'cubekiln: ' + name + ': got a ' + $
    size(value, /tname) + ', expected an array, a file name or a handle that is not stale'
  if n_elements(device) eq 0 then value->getproperty, device=device
  return, value->as(name)
end

;+
; Moves a value into the next free heap variable, and returns its field.
;
; :Private:
;-
function ckn_call_hold, name, value, held, count, device
  compile_opt idl2, hidden

  field = ckn_call_operand(name, value, 4 + count, device)
  if strmid(field, 0, 1) ne '@' || ckn_is_handle(value) then return, field
  if count eq n_elements(held) then message, /noname, 'cubekiln: too many arrays in one call'
  held[count] = ptr_new(value, /no_copy)
  count++
  return, field
end

;+
; An array, or a handle if `device` is set, of a layout: the type code, then the dimensions. If
; `reuse` is just that, it is moved into the result.
;
; :Private:
;-
function ckn_call_allocate, layout, device, reuse
  compile_opt idl2, hidden

  on_device = n_elements(device) gt 0
  if ckn_is_handle(reuse) then begin
    reuse->getproperty, type=type, dimensions=dimensions
  endif else begin
    type = size(reuse, /type)
    dimensions = size(reuse, /dimensions, /l64)
  endelse
  ones = replicate(1LL, 8)
  if on_device eq ckn_is_handle(reuse) && $
    array_equal(([type, dimensions, ones])[0:8], ([layout, ones])[0:8]) then return, temporary(reuse)
  if on_device then return, obj_new('ckn_handle', layout, device)
  return, make_array(type=layout[0], dimension=layout[1:*], /nozero)
end

;+
; Runs a job in short steps, between which IDL can take Ctrl-C and call `progress`. It returns the
; job's status, which is negative if that function cancelled it.
;
; :Private:
;-
function ckn_call_steps, fields, held, a, b, c, d, progress
  compile_opt idl2, hidden

  status = ckn_call_external('ckn_idl_step', fields, held, a, b, c, d)
  while status lt 0 do begin
    answer = strsplit((ckn_text('answer'))[0], /extract)
    if n_elements(job) eq 0 then job = obj_new('ckn_job', 'job=' + answer[0])
    if ~ckn_progress(progress, double(answer[1])) then begin
      obj_destroy, job
      return, status
    endif
    status = ckn_call_external('ckn_idl_step', [fields, 'job=' + answer[0]], held, a, b, c, d)
  endwhile
  return, status
end

;+
; Prints warnings, unless `quiet` is set.
;
; :Private:
;-
pro ckn_call_warn, warnings, quiet
  compile_opt idl2, hidden

  if ~keyword_set(quiet) then foreach warning, warnings do $
    if warning ne '' then message, /informational, /noname, 'cubekiln: ' + warning
end

;+
; Runs any operation; the generated wrappers are calls of this.
;
; :Params:
;   operation : in, type=string
;   names : in, type=strarr
;     The operands that `a` to `d` stand for.
;
; :Keywords:
;   outputs : in, type=strarr
;     The outputs to allocate; empty names are skipped.
;   files : in, type=strarr
;     'name=path' for outputs that go to files.
;   operands : in, type=strarr
;     The names in `options` that are inputs.
;   options : in, type=structure
;
; :Returns:
;   A pointer for each of `outputs`.
;
; :Private:
;-
function ckn_call, operation, names, a, b, c, d, outputs=outputs, files=files, operands=operands, $
    options=options, reuse=reuse, on_device=on_device, progress=progress, quiet=quiet, $
    via_program=via_program
  compile_opt idl2, hidden
  common ckn_report_common, from_program

  held = replicate(ptr_new(0b), 10)
  count = 0
  slots = [names, '', '', '']
  fields = [operation, ckn_call_operand(slots[0], a, 0, device), $
    ckn_call_operand(slots[1], b, 1, device), ckn_call_operand(slots[2], c, 2, device), $
    ckn_call_operand(slots[3], d, 3, device)]
  if n_elements(files) gt 0 then fields = [fields, files]
  for i = 0, n_tags(options) - 1 do begin
    name = strlowcase((tag_names(options))[i])
    value = options.(i)
    is_operand = n_elements(operands) gt 0 && total(name eq operands) gt 0
    is_operand or= size(value, /type) ne 7 && total(name eq names) gt 0
    if is_operand then fields = [fields, ckn_call_hold(name, value, held, count, device)] $
    else fields = [fields, ckn_call_option(name, value)]
    if name eq 'device' then wished = value[0]
  endfor

  ; Results stay where the inputs are, unless ON_DEVICE says otherwise.
  if n_elements(device) eq 0 && ckn_is_handle(reuse) then reuse->getproperty, device=device
  if n_elements(on_device) gt 0 && ~keyword_set(on_device) then device = !null
  if keyword_set(on_device) && n_elements(device) eq 0 then $
    device = n_elements(wished) gt 0 ? wished : 'auto'

  results = ptrarr(n_elements(outputs) > 1)
  wanted = n_elements(outputs) gt 0 ? where(outputs ne '', /null) : !null
  from_program = !null

  ; Of array results, only a table's come back from the program: no layout bears on those.
  foreach field, fields do if strmid(field, 0, 1) eq '@' then array = field
  if n_elements(wanted) gt 0 && (operation ne 'load-table' || n_elements(device) gt 0) then $
    array = '@' + outputs[wanted[0]]
  if ckn_uses_program(via_program, array) then begin
    run = obj_new('ckn_spawned')
    for i = 0, n_elements(wanted) - 1 do fields = [fields, run->output(outputs[wanted[i]])]
    from_program = run->finish(fields[where(fields ne '')], progress)
    for i = 0, n_elements(wanted) - 1 do $
      results[wanted[i]] = ptr_new(run->array(outputs[wanted[i]]))
    report = ckn_report()
    if report->haskey('warnings') then ckn_call_warn, report['warnings'], quiet
    return, results
  endif

  if n_elements(wanted) gt 0 then begin
    ckn_check, ckn_call_external('ckn_idl_layout', [fields, '@' + outputs[wanted]], held, a, b, c, d)
    layouts = ckn_text('answer')
  endif
  for i = 0, n_elements(wanted) - 1 do begin
    layout = long64(strsplit(layouts[i], /extract))
    if wanted[i] eq 0 then begin
      before = [n_elements(a), n_elements(b), n_elements(c), n_elements(d), n_elements(reuse)]
      result = ckn_call_allocate(layout, device, reuse)
      reused = n_elements(reuse) ne before[4]
      if ~array_equal([n_elements(a), n_elements(b), n_elements(c), n_elements(d)], before[0:3]) $
        then begin
        reuse = temporary(result)
        message, /noname, 'cubekiln: REUSE: it is an input too; an output needs memory of its own'
      endif
    endif else result = ckn_call_allocate(layout, device)
    fields = [fields, ckn_call_hold(outputs[wanted[i]], result, held, count)]
    results[wanted[i]] = n_elements(device) gt 0 ? ptr_new(result) : held[count - 1]
  endfor

  status = ckn_call_steps(fields, held, a, b, c, d, progress)
  if status ne 0 && keyword_set(reused) then reuse = temporary(*results[0])
  if status lt 0 then message, /noname, 'cubekiln: ' + operation + ' was cancelled'
  ckn_check, status
  ckn_call_warn, ckn_text('warnings'), quiet
  return, results
end
