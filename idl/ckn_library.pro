; docformat = 'rst'

;+
; The path of libcubekiln_idl.so, for CALL_EXTERNAL. It is looked for in the folder that the
; environment variable CUBEKILN_LIBRARY_DIR names, or else beside this file, in a checkout's
; build/lib, and in an installation's folder of libraries.
;
; :Returns:
;   string
;-
function ckn_library
  compile_opt idl2
  common ckn_library_common, found

  if n_elements(found) gt 0 then return, found
  folders = getenv('CUBEKILN_LIBRARY_DIR')
  if folders eq '' then begin
    here = file_dirname(file_expand_path(routine_filepath('ckn_library', /is_function)))
    installed = '/../../../' + ['lib', 'lib64', 'lib/' + !version.arch + '-linux-gnu']
    folders = here + ['', '/../build/lib', installed]
  endif
  foreach folder, folders do begin
    path = folder + '/libcubekiln_idl.so'
    if ~file_test(path, /noexpand_path) then continue
    found = path
    return, found
  endforeach
  message, /noname, 'cubekiln: libcubekiln_idl.so is not in ' + strjoin(folders, ', ') + $
    '; build it, or set CUBEKILN_LIBRARY_DIR'
end
