target_sources(julesz PRIVATE
  assign.cpp
  centres.cpp
  centring.cpp
  feed.cpp
  kmeans.cpp
  labelling.cpp
  matrix_source.cpp
  moments.cpp
  patch_source.cpp
  points.cpp
  principal_axes.cpp
  seed_sample.cpp
  seeding.cpp
  spectra.cpp
  value_range.cpp
  whitening.cpp)
