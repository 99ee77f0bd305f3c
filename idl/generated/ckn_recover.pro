; docformat = 'rst'
; Written by scripts/generate.

;+
; Recover rows from their measurements by block-sparse Bayesian learning.
;
; :Examples:
;   See examples/idl/example_recover.pro.
;
; :Params:
;   measurements : in, required, type="array, handle or file name"
;     One row of measurements for each signal, as sense makes them.
;   matrix : in, required, type="array, handle or file name"
;     The sensing matrix, [signal value, measurement]. In place of a file name, gaussian:256x512:7
;     or bernoulli:256x512:7 makes one of 256 measurements from seed 7; without one, the seed is 0.
;
; :Keywords:
;   dictionary : in, optional
;     A basis of your own, [coefficient, signal value]; it need not be square.
;   block : in, optional
;     Coefficients in a block, by default 64; the last block takes what is left.
;   starts : in, optional
;     Where unequal blocks start, such as 0,28,40, in place of block.
;   basis : in, optional, default=identity
;     identity|dct. In which the blocks lie. For a basis of your own, give a dictionary.
;   iterations : in, optional, default=20
;     The maximum number of iterations for a row.
;   tolerance : in, optional, default=1e-08
;     A row stops once no scaled coefficient changes by this much.
;   noise : in, optional, default=none
;     none|strong|mild. Learn the noise: strong below an SNR of about 10 dB, mild above it.
;   prune : in, optional, default=0
;     Drop a block whose weight falls below this. For block-sparse signals, try 1e-3 without noise
;     and 1e-2 with it.
;   correlation : in, optional
;     Fix the correlation of neighbours in a block; by default each row learns its own.
;   damping : in, optional
;     The scaled noise variance: where it starts, or with noise=none where it stays. By default
;     0.004, or 1e-12 with noise=none.
;   scaling : in, optional, default=relative
;     relative|reference. relative works alike in any units; reference follows the authors' program.
;   along : in, optional, default=sample
;     sample|band. What a row is: a line of an image (sample), or a spectrum of a cube (band).
;   precision : in, optional
;     single|double. By default double if the data or the matrix is, and single otherwise.
;   coefficients : out, optional
;     Each row's coefficients in the basis.
;   weights : out, optional
;     Each row's scaled block weights; 0 for a pruned block.
;   diagnostics : out, optional
;     Six values for each row: iterations, relative residual, correlation, noise variance, status (0
;     converged, 1 iteration limit, 2 all zero, 3 all pruned, 4 not finite, 5 failed) and retries (1
;     moved to double, 2 restarted unpruned, 3 both).
;   output : in, optional
;     A file to write the result to; its name is then returned.
;   reuse : in, out, optional
;     An earlier result, whose memory is moved into this one if it fits.
;   on_device : in, optional
;     Return handles. That is the default where an input is a handle.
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
;   The recovered rows, in the chosen precision.
;-
function ckn_recover, measurements, matrix, coefficients=coefficients, weights=weights, $
    diagnostics=diagnostics, output=output, reuse=reuse, on_device=on_device, report=report, $
    progress=progress, quiet=quiet, via_program=via_program, _extra=options
  compile_opt idl2
  on_error, 2

  outputs = ['signal', 'coefficients', 'weights', 'diagnostics']
  wanted = [1, arg_present(coefficients), arg_present(weights), arg_present(diagnostics)]
  if n_elements(output) gt 0 then ckn_output, output, 0, outputs, wanted, files
  if n_elements(coefficients) gt 0 then ckn_output, coefficients, 1, outputs, wanted, files
  if n_elements(weights) gt 0 then ckn_output, weights, 2, outputs, wanted, files
  if n_elements(diagnostics) gt 0 then ckn_output, diagnostics, 3, outputs, wanted, files
  results = ckn_call('recover', ['measurements', 'matrix', 'dictionary'], measurements, matrix, $
    options=options, progress=progress, quiet=quiet, via_program=via_program, outputs=outputs, $
    wanted=wanted, files=files, reuse=reuse, on_device=on_device)
  if arg_present(report) then report = ckn_report()
  if ptr_valid(results[1]) then coefficients = temporary(*results[1])
  if ptr_valid(results[2]) then weights = temporary(*results[2])
  if ptr_valid(results[3]) then diagnostics = temporary(*results[3])
  if ~ptr_valid(results[0]) then return, output
  return, temporary(*results[0])
end
