; docformat = 'rst'

;+
; What the latest job reports: the device that it used and why, warnings, counts and time.
;
; :Returns:
;   An ordered hash. Numbers are doubles, and an empty list is left out.
;-
function ckn_report
  compile_opt idl2
  common ckn_report_common, from_program

  report = orderedhash()
  foreach record, n_elements(from_program) gt 0 ? from_program : ckn_text('report') do begin
    fields = strsplit(record, string(31b), /extract, /preserve_null)
    kind = fields[1]
    values = fields[2:*]
    if kind ne 'text' && n_elements(values) eq 1 && values[0] eq '' then continue
    if strmid(kind, 0, 6) eq 'number' then begin
      values = dblarr(n_elements(values))
      reads, fields[2:*], values  ; and not DOUBLE, which is slow; see CKN_REQUEST
    endif
    report[fields[0]] = (kind eq 'text' || kind eq 'number') ? values[0] : values
  endforeach
  return, report
end
