; Computes one line's reflectance at every vapor level, and picks the level for one pixel: the one
; at which the vapor band at 1130 nm is neither a dip nor a peak between its shoulders.
; Prints: Vapor 1.5 g/cm2, reflectance 0.30
pro example_lookup
  compile_opt idl2

  scene = made_up_scene()
  C = ckn_lookup(scene.radiance[*, *, 0], scene.B)  ; [sample, band, level]
  spectra = reform(C[5, *, *])
  bands = value_locate(scene.nm, [1065, 1135, 1245])
  nm = scene.nm[bands]
  share = (nm[1] - nm[0]) / (nm[2] - nm[0])
  shoulders = (1 - share) * spectra[bands[0], *] + share * spectra[bands[2], *]
  void = min(abs(spectra[bands[1], *] / shoulders - 1), best, /nan)
  print, scene.levels[best], spectra[bands[0], best], $
    format='("Vapor ", f3.1, " g/cm2, reflectance ", f4.2)'
end
