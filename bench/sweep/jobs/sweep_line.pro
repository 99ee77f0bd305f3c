; The GDL side of gdl.py.

; An array from a file that holds its type code, its rank, its dimensions and its values.
function sweep_read, path
  compile_opt idl2, hidden

  openr, unit, path, /get_lun
  header = lon64arr(2)
  readu, unit, header
  dimensions = lon64arr(header[1])
  readu, unit, dimensions
  array = make_array(type=header[0], dimension=dimensions, /nozero)
  readu, unit, array
  free_lun, unit
  return, array
end

; The fastest form of the lookup in GDL itself: a vector for each band and level.
pro sweep_plain_lookup, A, B, C
  compile_opt idl2, hidden

  sizes = size(B, /dimensions)
  if n_elements(C) eq 0 then C = fltarr(n_elements(A[*, 0]), sizes[1], sizes[2])
  for band = 0, sizes[1] - 1 do begin
    row = A[*, band]
    for level = 0, sizes[2] - 1 do begin
      excess = row - B[1, band, level]
      C[0, band, level] = excess / (B[2, band, level] + excess * B[3, band, level])
    endfor
  endfor
end

; Repeats a call as a loop over lines would, and writes its median seconds and then its result.
pro sweep_line, routine, path, A, atmosphere=B, vapor_levels=vapor, _extra=options
  compile_opt idl2

  seconds = []
  repeat begin
    if n_elements(seconds) eq 1 then C[*] = -12345
    start = systime(1)
    case routine of
      'plain': sweep_plain_lookup, A, B, C
      'lookup': C = ckn_lookup(A, B, reuse=C, _extra=options)
      'correct': C = ckn_correct(A, B, vapor, reuse=C, _extra=options)
    endcase
    seconds = [seconds, systime(1) - start]
  endrep until n_elements(seconds) ge 5 && total(seconds[1:*]) ge 0.05
  openw, unit, path, /get_lun
  writeu, unit, median(seconds, /double), C
  free_lun, unit
end
