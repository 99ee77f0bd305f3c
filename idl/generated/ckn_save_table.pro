; docformat = 'rst'
; Written by scripts/generate.

;+
; Store an atmosphere array B[term, band, vapor] as a table.
;
; :Examples:
;   See examples/idl/example_save_table.pro.
;
; :Params:
;   atmosphere : in, required, type="array, handle or file name"
;     The atmosphere array B[term, band, vapor], used in single precision.
;   vapor_levels : in, required, type="array, handle or file name"
;     Each level's water vapor in g/cm2, rising.
;   wavelengths : in, required, type="array, handle or file name"
;     Band centres in nm.
;   table : in, required, type=string
;     The table, in HDF5.
;
; :Keywords:
;   fwhm : in, optional
;     Band widths in nm, or one for all bands.
;   terms : in, optional
;     The slots of B that hold path radiance, transmitted radiance and spherical albedo; by default
;     1,2,3 of 4 slots and 0,1,2 of 3.
;   aerosol : in, optional
;     The AOD at 550 nm that B was made for.
;   description : in, optional
;     Where B comes from; kept as the table's provenance.
;   report : out, optional
;     A hash of what the job reports; see CKN_REPORT.
;   progress : in, optional
;     The name of a function of the fraction done; it returns 0 to cancel.
;   quiet : in, optional
;     Print no warnings.
;   via_program : in, optional
;     Run a job on files in the cubekiln program, and not inside IDL.
;   _extra : in, optional
;     Any other option in docs/reference.md, such as DEVICE='cuda'.
;
; :Returns:
;   The report.
;-
function ckn_save_table, atmosphere, vapor_levels, wavelengths, table, report=report, $
    progress=progress, quiet=quiet, via_program=via_program, _extra=options
  compile_opt idl2
  on_error, 2

  void = ckn_call('save-table', ['atmosphere', 'vapor_levels', 'wavelengths', 'table', 'fwhm'], $
    atmosphere, vapor_levels, wavelengths, table, options=options, progress=progress, quiet=quiet, $
    via_program=via_program)
  report = ckn_report()
  return, report
end
