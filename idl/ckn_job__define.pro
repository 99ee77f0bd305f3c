; docformat = 'rst'

function ckn_job::init, number
  compile_opt idl2, hidden

  self.number = number
  return, 1
end

pro ckn_job::cleanup
  compile_opt idl2, hidden

  status = ckn_ask('ckn_idl_cancel', 'cancel', self.number)
end

;+
; Cancels a job between its steps when the routine that runs it is left, as by RETALL after
; Ctrl-C, so that no temporary file stays behind.
;
; :Private:
;-
pro ckn_job__define
  compile_opt idl2, hidden

  void = {ckn_job, number: 0d}
end
