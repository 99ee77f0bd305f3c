; docformat = 'rst'

;+
; Allocates an array in the library's own memory.
;
; :Params:
;   layout : in, type=lon64arr
;     The type code, then the dimensions.
;   device : in, type=string
;-
function ckn_handle::init, layout, device
  compile_opt idl2, hidden

  fields = [device, ckn_option('layout', layout, numbers)]
  ckn_check, ckn_ask('ckn_idl_allocate', fields, numbers, answer=answer)
  self.number = string(answer[0], format='(i0)')
  self.device = answer[1] lt 0 ? 'cpu' : string(answer[1], format='("cuda:", i0)')
  self.rank = n_elements(layout) - 1
  self.layout[0:self.rank] = layout
  return, 1
end

;+
; Frees the array when the last reference to the handle goes, unless CKN_FREE has.
;-
pro ckn_handle::cleanup
  compile_opt idl2, hidden

  if self.number eq '' then return
  status = ckn_ask('ckn_idl_free', ['free', self->as('handle')], 0d)
end

;+
; The field that passes this handle as an operand.
;
; :Private:
;-
function ckn_handle::as, name
  compile_opt idl2, hidden

  return, '@' + name + '#' + self.number
end

;+
; :Keywords:
;   type : out, type=long64
;     The IDL type code.
;   dimensions : out, type=lon64arr
;   device : out, type=string
;     'cuda:0', or 'cpu' on a machine with no GPU.
;-
pro ckn_handle::getproperty, type=type, dimensions=dimensions, device=device
  compile_opt idl2

  type = self.layout[0]
  dimensions = self.layout[1:self.rank]
  device = self.device
end

;+
; An array that stays on the GPU between calls. CKN_UPLOAD and /ON_DEVICE make them.
;-
pro ckn_handle__define
  compile_opt idl2, hidden

  void = {ckn_handle, number: '', device: '', rank: 0, layout: lon64arr(9)}
end
