; The examples' scene: 16 x 10 pixels of flat spectra in 24 bands, under 1.5 g/cm2 of vapor.
; `ground` and `radiance` are [sample, band, line], and B is [4, band, level].
function made_up_scene
  compile_opt idl2

  nm = 800 + 20 * dindgen(24)
  B = ckn_make_atmosphere(nm, fwhm=replicate(20, 24), sun_zenith=30, date='2020-06-01', $
    ground_km=0, sensor_km=3, levels=100, vapor_levels=levels)
  ground = rebin(0.2 + 0.02 * findgen(16), 16, 24, 10, /sample)
  radiance = ckn_simulate(ground, B, levels, vapor=1.5, layout='bil')
  return, {nm: nm, B: B, levels: levels, ground: ground, radiance: radiance}
end
