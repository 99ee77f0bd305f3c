; docformat = 'rst'

;+
; The first and last index that one subscript stands for.
;
; :Private:
;-
function ckn_fetch_range, subscript, length
  compile_opt idl2, hidden

  count = n_elements(subscript)
  type = size(subscript, /type)
  if count eq 0 || (type eq 7 && count eq 1 && subscript[0] eq '*') then return, [0LL, length - 1]
  if count gt 2 || total(type eq [1, 2, 3, 12, 13, 14, 15]) eq 0 then $
    message, /noname, "cubekiln: a subscript must be an index, [first, last] or '*'"
  return, long64([subscript[0], subscript[count - 1]])
end

;+
; Copies a handle's array, or a slice of it, to IDL.
;
; :Examples:
;   One pixel's spectra, and one level::
;
;     spectra = ckn_fetch(C, 17)
;     level = ckn_fetch(C, '*', '*', 42)
;
; :Params:
;   handle : in, required
;   s0, s1, s2, s3 : in, optional
;     For each axis an index, [first, last] or '*'. Axes that are left out are taken whole.
;
; :Returns:
;   The values. A slice loses its axes of length 1.
;-
function ckn_fetch, handle, s0, s1, s2, s3
  compile_opt idl2
  on_error, 2

  if ~ckn_is_handle(handle) then message, /noname, 'cubekiln: expected a handle that is not stale'
  handle->getproperty, type=type, dimensions=dimensions
  lengths = [dimensions, 1, 1, 1]
  ranges = [[ckn_fetch_range(s0, lengths[0])], [ckn_fetch_range(s1, lengths[1])], $
    [ckn_fetch_range(s2, lengths[2])], [ckn_fetch_range(s3, lengths[3])]]
  ; The library checks the ranges; a wrong one must not be allocated first.
  lengths[0] = 1 > reform(ranges[1, *] - ranges[0, *] + 1) < lengths[0:3]
  values = make_array(dimension=lengths[0:n_elements(dimensions) - 1], type=type, /nozero)

  fields = ['copy', handle->as('handle'), '@values', ckn_option('ranges', ranges, numbers)]
  ckn_check, ckn_ask('ckn_idl_copy', fields, numbers, values)
  if n_params() gt 1 then values = reform(values, /overwrite)
  return, values
end
