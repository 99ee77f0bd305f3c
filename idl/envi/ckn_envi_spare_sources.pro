; docformat = 'rst'

;+
; An ENVI file's header, or a TIFF's own name.
;-
function ckn_envi_spare_sources_header, path
  compile_opt idl2, hidden

  if stregex(path, '\.tiff?$', /boolean, /fold_case) then return, path
  return, strmid(path, 0, stregex(path, '(\.[^./]*)?$')) + '.hdr'
end

;+
; Refuses outputs that would replace a file from which a raster is computed. The library sees only
; a copy of such a raster, so it cannot tell.
;
; :Params:
;   recipe : in
;     What the raster's Dehydrate returns, or a part of that.
;   outputs : in, type=list
;
; :Private:
;-
pro ckn_envi_spare_sources, recipe, outputs
  compile_opt idl2, hidden

  if size(recipe, /type) ne 11 then return
  foreach part, recipe, key do begin
    if size(part, /type) eq 7 && strlowcase(string(key)) eq 'url' then foreach output, outputs do $
      if file_same(output, part[0], /noexpand_path) || $
        file_same(ckn_envi_spare_sources_header(output), ckn_envi_spare_sources_header(part[0]), $
          /noexpand_path) then message, /noname, $
        'cubekiln: ' + output + ' would write over the input ' + part[0] + '; choose another name'
    if isa(part, 'hash') || isa(part, 'list') then ckn_envi_spare_sources, part, outputs
  endforeach
end
