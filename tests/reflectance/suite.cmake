# These kernels take other ways with narrower vectors.
add_test(NAME reflectance.avx2 COMMAND test_reflectance --back-end=avx2 --without-data)
