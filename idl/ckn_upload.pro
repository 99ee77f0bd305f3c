; docformat = 'rst'

;+
; Copies an array to the GPU. Any operation takes the handle in place of the array. On a machine
; with no GPU the copy stays in host memory, so the same program still runs.
;
; :Params:
;   array : in, required, type=numeric array
;
; :Keywords:
;   device : in, optional, type=string, default='auto'
;     'cuda' or 'cuda:N' makes a missing GPU an error.
;
; :Returns:
;   A handle, for CKN_FETCH and CKN_FREE.
;-
function ckn_upload, array, device=device
  compile_opt idl2
  on_error, 2

  layout = [size(array, /type), size(array, /dimensions, /l64) > 1]
  handle = obj_new('ckn_handle', layout, n_elements(device) gt 0 ? string(device[0]) : 'auto')
  ckn_check, ckn_ask('ckn_idl_copy', ['copy', '@array', handle->as('handle')], 0d, array)
  return, handle
end
